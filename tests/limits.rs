//! Holds `docs/limits.md` to `src/limits`.

mod common;

use std::collections::BTreeSet;
use std::fs;

use common::root;

#[test]
fn the_page_has_a_row_for_each_limit_and_for_nothing_else() {
    let mut declared = BTreeSet::new();
    for path in root("src/limits").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let (module, source) = (path.file_stem().unwrap().display(), fs::read_to_string(&path).unwrap());
        let names = source.lines().filter_map(|line| line.strip_prefix("pub const ")?.split(':').next());
        declared.extend(names.map(|name| format!("{module}::{name}")));
    }
    let page = fs::read_to_string(root("docs/limits.md")).unwrap();
    let first_cells = page.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
    let listed = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect();
    let unmatched = Vec::from_iter(declared.symmetric_difference(&listed));
    assert!(unmatched.is_empty(), "in only one of src/limits and docs/limits.md: {unmatched:?}");
}
