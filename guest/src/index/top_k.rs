//! Top-k selection over a stream of scores. It buffers candidates, and cuts the buffer by quickselect.

use super::Doc;

/// Memories with scores.
pub type Ranking = Vec<(Doc, f32)>;

/// Keeps the best, in order. Of equal scores, the later memory comes first.
pub fn best(mut ranking: Ranking, count: usize) -> Ranking {
    cut(&mut ranking, count);
    ranking.sort_unstable_by(order);
    ranking
}

fn order(left: &(Doc, f32), right: &(Doc, f32)) -> std::cmp::Ordering {
    right.1.total_cmp(&left.1).then(right.0.cmp(&left.0))
}

/// Leaves the best, with the worst of them last. Gives that one's score, if any was dropped.
fn cut(ranking: &mut Ranking, count: usize) -> Option<f32> {
    let last = (ranking.len() > count && count > 0).then(|| ranking.select_nth_unstable_by(count - 1, order).1.1);
    ranking.truncate(count);
    last
}

/// [`best`] for a stream that is too long to collect.
pub struct TopK {
    count: usize,
    /// A score below this cannot make the cut.
    pub floor: f32,
    kept: Ranking,
}

impl TopK {
    pub fn new(count: usize) -> Self {
        Self { count, floor: f32::NEG_INFINITY, kept: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, doc: Doc, score: f32) {
        if score >= self.floor {
            self.kept.push((doc, score));
            if self.kept.len() > self.count + self.count / 2 {
                self.raise_floor();
            }
        }
    }

    /// Raises the floor as far as it can go.
    pub fn raise_floor(&mut self) -> f32 {
        self.floor = cut(&mut self.kept, self.count).unwrap_or(self.floor);
        self.floor
    }

    pub fn finish(self) -> Ranking {
        best(self.kept, self.count)
    }
}
