"""Speed, memory and disk, beside LanceDB and SQLite. docs/performance.md has the method."""
