"""Writes lexicon/tables/ from public dictionaries. `./x fit` runs it, and README.md says what each table holds."""

import importlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from faker.providers.person import zh_CN, zh_TW
from opencc import OpenCC
from spylls.hunspell import Dictionary

TABLES = Path(__file__).parent / "tables"
LOCALES = ["en_US", "en_GB", "en_IE", "en_IN", "en_NZ"]
MIN_NAME_LETTERS = 3
# The share of the words of a Chinese chat that are names.
NAME_PRIOR = 0.01
# A rarer word of the dictionary is left out.
MIN_WORD_COUNT = 20
MAX_WORD_CHARACTERS = 4
# A name with a surname of this share is one, however famous it is.
COMMON_SURNAME = 0.01
# A character that few texts use alone still counts as this frequent, so that a rare one is no proof of a name.
MIN_CHARACTER_FREQUENCY = 2e-5
# A given name's character must be in this many of the dictionary's names.
MIN_NAMES = 8
NAME_TAGS = ("nr", "nrfg")

Frequencies = dict[str, float]


def write(name: str, lines: Iterable[str]) -> None:
    (TABLES / name).write_text("".join(f"{line}\n" for line in sorted(set(lines))), "utf-8", newline="\n")


def inflections(affixes: Any, entry: Any) -> Iterator[str]:
    """The forms that a Hunspell entry's suffix and prefix flags give."""
    forms = [entry.stem]
    for suffix in (rule for flag in entry.flags for rule in affixes.SFX.get(flag, [])):
        if suffix.cond_regexp.search(entry.stem):
            forms.append(entry.stem.removesuffix(suffix.strip) + suffix.add)
    yield from forms
    for prefix in (rule for flag in entry.flags for rule in affixes.PFX.get(flag, [])):
        yield from (prefix.add + form for form in forms)


def english_words() -> set[str]:
    dictionary = Dictionary.from_files(str(files("spylls.hunspell") / "data" / "en" / "en_US"))
    forms = (form for entry in dictionary.dic.words for form in inflections(dictionary.aff, entry))
    return {form for form in forms if re.fullmatch("[a-z]+", form)}


def given_names() -> set[str]:
    providers = (importlib.import_module(f"faker.providers.person.{locale}").Provider for locale in LOCALES)
    names = (name.lower() for provider in providers for name in provider.first_names)
    return {name for name in names if re.fullmatch("[a-z]+", name) and len(name) >= MIN_NAME_LETTERS}


def shares(counts: dict[str, Any]) -> Frequencies:
    total = sum(counts.values())
    return {key: count / total for key, count in counts.items()}


def given_characters(names: Iterable[str], surnames: Frequencies) -> Frequencies:
    """How often each character is used in given names. The dictionary has many old names, so today's get half."""
    given = Counter(character for name in names if name[0] in surnames and len(name) == 3 for character in name[1:])
    old = shares({character: count for character, count in given.items() if count >= MIN_NAMES})
    modern = shares(Counter("".join([*zh_CN.Provider.first_names, *zh_TW.Provider.first_names])))
    return {character: (old.get(character, 0) + modern.get(character, 0)) / 2 for character in {*old, *modern}}


def write_chinese_tables() -> None:
    """Each figure is the log-odds of one reading, against that of its characters as words by themselves."""
    entries = [line.split() for line in (files("jieba") / "dict.txt").read_text("utf-8").splitlines()]
    words = shares({word: int(count) for word, count, _ in entries})
    surnames = shares({name: share for name, share in zh_CN.Provider.last_names.items() if len(name) == 1})
    given = given_characters((word for word, _, tag in entries if tag in NAME_TAGS), surnames)

    listed = (OpenCC("t2s").convert(name) for locale in (zh_CN, zh_TW) for name in locale.Provider.last_names)
    compound = {name for name in listed if len(name) == 2 and name in words}

    def line(text: str, probability: float) -> str:
        alone = math.prod(max(words.get(character, 0), MIN_CHARACTER_FREQUENCY) for character in text)
        return f"{text} {round(math.log(probability / alone))}"

    def is_name(word: str, tag: str) -> bool:
        """The dictionary also tags many plain words as names, so the tag alone is not enough."""
        if word[:2] in compound:
            return True
        if word[0] in "老小" and len(word) == 2:
            return surnames.get(word[1], 0) > COMMON_SURNAME
        return tag in NAME_TAGS and surnames.get(word[0], 0) > (0 if len(word) == 3 else COMMON_SURNAME)

    def may_overlap_a_name(word: str) -> bool:
        return any(character in surnames or character in given for character in word)

    common = [(word, tag) for word, count, tag in entries if int(count) >= MIN_WORD_COUNT]
    plain = [word for word, tag in common if 1 < len(word) <= MAX_WORD_CHARACTERS and not is_name(word, tag)]
    surname_lines = [line(character, NAME_PRIOR * share) for character, share in surnames.items()]
    write("surnames.txt", surname_lines + [line(surname, words[surname]) for surname in compound])
    write("given-name-characters.txt", (line(character, share) for character, share in given.items()))
    write("chinese-words.txt", (line(word, words[word]) for word in plain if may_overlap_a_name(word)))


def simplifications() -> dict[str, str]:
    """Of the characters that take three bytes in UTF-8, so that folding moves no offset."""

    def by_rules(name: str) -> dict[str, str]:
        converter = OpenCC(name)
        converted = {chr(code): converter.convert(chr(code)) for code in range(0x3400, 0xA000)}
        return {old: new for old, new in converted.items() if old != new and len(new.encode()) == 3}

    standard = by_rules("t2s")
    # Some regional forms are simplified characters in their own right, as 么 is.
    simplified = set(standard.values())
    regional = {old: new for old, new in (by_rules("hk2s") | by_rules("tw2s")).items() if old not in simplified}
    return regional | standard


if __name__ == "__main__":
    write("english-words.txt", english_words())
    write("given-names.txt", given_names())
    write("simplified-characters.txt", (f"{old} {new}" for old, new in simplifications().items()))
    write_chinese_tables()
