use super::*;

const TEXT: &str = r#"# compiler: R8
com.example.Cart -> a.a:
# {"id":"sourceFile","fileName":"Cart.kt"}
    com.example.Cart$Row[] rows -> a
    int count -> a
    1:3:void add(com.example.Cart$Row):10:12 -> a
    4:4:int com.example.Prices.round(int):71:71 -> a
    4:4:void add(com.example.Cart$Row):13 -> a
    1:2:long total(int,boolean):20:21 -> a
      # {"id":"com.android.tools.r8.residualsignature","signature":"(I)J"}
    3:3:long total(int,boolean):25:25 -> a
    30:31:void clear() -> b
com.example.Cart$Row -> a.b:
com.example.Prices -> R8$$REMOVED$$CLASS$$0:
com.example.Cart$$ExternalSyntheticOutline0 -> a.c:
# {"id":"com.android.tools.r8.synthesized"}
    1:2:int m(int):0:1 -> a
      # {"id":"com.android.tools.r8.synthesized"}
      # {"id":"com.android.tools.r8.outline"}
"#;

fn parse(text: impl Into<Bytes>) -> Result<Mapping, Error> {
    Mapping::parse("mapping.txt".into(), text.into())
}

fn frames(mapping: &Mapping, name: &str, descriptor: &str, line: u32) -> Vec<String> {
    let print =
        |frame: Frame| format!("{}.{}:{}", frame.method.class, frame.method.name, frame.line.unwrap());
    mapping.frames("a.a", name, descriptor, line).into_iter().map(print).collect()
}

#[test]
fn classes_and_descriptors_map_both_ways() {
    let mapping = parse(TEXT).unwrap();
    assert_eq!(mapping.obfuscated_class("com.example.Cart$Row"), Some("a.b"));
    assert_eq!(mapping.source_class("a.a"), Some("com.example.Cart"));
    let (source, dex) = ("(I[Lcom/example/Cart;Ljava/lang/Long;)V", "(I[La/a;Ljava/lang/Long;)V");
    assert_eq!(mapping.source_descriptor(dex), source);
    assert_eq!(mapping.obfuscated_descriptor(source), dex);
    assert_eq!(mapping.obfuscated_class("com.example.Prices"), None);
    assert!(mapping.was_removed("com.example.Prices"));
}

#[test]
fn members_that_share_a_name_differ_by_type() {
    let mapping = parse(TEXT).unwrap();
    assert_eq!(mapping.source_field("a.a", "a", "I"), Some("count"));
    assert_eq!(mapping.source_field("a.a", "a", "[La/b;"), Some("rows"));
    assert_eq!(mapping.source_method("a.a", "a", "(La/b;)V").unwrap().name, "add");
    assert_eq!(mapping.source_method("a.a", "a", "(I)J").unwrap().descriptor, "(IZ)J");
    assert_eq!(mapping.source_method("a.a", "a", "(I)I"), None, "an inlined method is not in the dex");
}

#[test]
fn lines_retrace_through_inlining() {
    let mapping = parse(TEXT).unwrap();
    assert_eq!(frames(&mapping, "a", "(La/b;)V", 2), ["com.example.Cart.add:11"]);
    assert_eq!(
        frames(&mapping, "a", "(La/b;)V", 4),
        ["com.example.Prices.round:71", "com.example.Cart.add:13"]
    );
    assert_eq!(frames(&mapping, "a", "(I)J", 3), ["com.example.Cart.total:25"]);
    assert_eq!(frames(&mapping, "b", "()V", 31), ["com.example.Cart.clear:31"]);
    assert_eq!(mapping.source_file("com.example.Cart"), Some("Cart.kt"));
}

#[test]
fn what_the_compiler_made_is_marked() {
    let mapping = parse(TEXT).unwrap();
    let outline = mapping.source_method("a.c", "a", "(I)I").unwrap();
    assert!(outline.is_outline && outline.is_synthesized);
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let utf16 = format!("\u{feff}{TEXT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let resaved = [
        TEXT.replace('\n', " \r\n\r\n"),
        TEXT.replace('\n', "\r"),
        TEXT.replace('\n', "\n  "),
        TEXT.replace("    ", "\t"),
        TEXT.replace("    ", ""),
        format!("\u{feff}{}", TEXT.trim_end()),
    ];
    for text in resaved.map(String::into_bytes).into_iter().chain([utf16]) {
        let mapping = parse(text).unwrap();
        assert_eq!(mapping.source_classes().count(), 3);
        assert_eq!(mapping.source_field("a.a", "a", "I"), Some("count"));
    }
}

#[test]
fn another_kind_of_file_is_refused_with_its_line() {
    for (text, line) in [("# seeds\ncom.example.Cart\n", 2), ("a -> b:\n    int x -> a\nc -> d\n", 3)] {
        let message = parse(text).err().unwrap().to_string();
        assert!(message.starts_with(&format!("mapping.txt: line {line}: expected")), "{message}");
    }
}
