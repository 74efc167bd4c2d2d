use crate::elf::{Lib, Relocations};
use crate::{Folder, needing};

const SHORT: &str = "Java_com_example_my_1lib_Raw_1Io_read_1all";
const LONG: &str = "Java_com_example_my_1lib_Raw_1Io_read_1all__";

/// How `read_all` is bound, by which library, and under which name.
fn binding(folder: &Folder, arguments: &str) -> String {
    let records = folder.find(&format!("{arguments} --jni --format json")).records();
    let record = records.iter().find(|record| record["method"] == "read_all()I").unwrap();
    ["binding", "library", "symbol"].map(|field| record[field].as_str().unwrap_or("-")).join(" ")
}

#[test]
fn the_short_name_is_tried_first_through_all_dependencies() {
    let folder = Folder::new(&[
        ("liba.so", Lib { exports: &[LONG], ..needing(&["libb.so"]) }),
        ("libb.so", Lib { exports: &[SHORT], ..Lib::default() }),
        ("libd.so", Lib { exports: &[LONG], ..Lib::default() }),
    ]);
    assert_eq!(binding(&folder, "a"), format!("export libb.so {SHORT}"));
    assert_eq!(binding(&folder, "d a"), format!("export libd.so {LONG}"));
    assert_eq!(binding(&folder, "a@plugin"), "none - -");
}

#[test]
fn tables_are_read_under_every_kind_of_relocation() {
    for relocations in [Relocations::Plain, Relocations::Packed, Relocations::Relr] {
        let table =
            &[["gone", "([Ljava/lang/String;J)V"], ["read_all", "!()I"], ["text", "(not a signature)"]];
        let folder = Folder::new(&[(
            "liba.so",
            Lib { exports: &["JNI_OnLoad"], table, relocations, ..Lib::default() },
        )]);
        assert_eq!(binding(&folder, ""), "table liba.so -");
        let text = folder.find("--jni").stdout;
        assert!(text.contains("1 table entry for no native method (gone([Ljava/lang/String;J)V)"), "{text}");
    }
}

#[test]
fn tables_too_costly_to_read_may_hold_anything() {
    // With their ends wiped out, the signatures run into one another, and each costs all that follow.
    let mut library = Lib { table: &[["f", "(((((((("]; 2000], ..Lib::default() }.bytes();
    let strings = || library.windows(8).enumerate().filter(|(_, text)| text == b"((((((((").map(|it| it.0);
    let strings = strings().next().unwrap()..strings().next_back().unwrap();
    library[strings].fill(b'(');
    let folder = Folder::new(&[]);
    folder.write("libs/liba.so", &library);
    assert_eq!(binding(&folder, "a"), "possible liba.so -");
}

#[test]
fn a_dependencys_onload_may_register_anything() {
    let folder = Folder::new(&[
        ("liba.so", needing(&["libb.so"])),
        ("libb.so", Lib { exports: &["JNI_OnLoad"], ..Lib::default() }),
    ]);
    assert_eq!(binding(&folder, "a"), "possible libb.so -");
    assert_eq!(folder.find("a --jni").status, 3);
}

#[test]
fn an_unbound_method_fails_in_its_releases_words() {
    let folder = Folder::new(&[]);
    assert!(
        folder
            .answers("--jni --api 19")
            .contains(&"Native method not found: com.example.my_lib.Raw_Io.read_all:()I".into())
    );
    let tried = format!(
        "No implementation found for int com.example.my_lib.Raw_Io.read_all() (tried {SHORT} and {LONG})"
    );
    assert!(folder.answers("--jni --api 33").contains(&tried));
}
