//! Types as a mapping writes them (`int[]`) and as a dex does (`[I`).

/// The descriptor of a Java type.
pub fn descriptor(java: &str) -> String {
    let java = java.trim();
    let element = java.trim_end_matches("[]");
    let dimensions = "[".repeat((java.len() - element.len()) / 2);
    let primitive = match element {
        "void" => 'V',
        "boolean" => 'Z',
        "byte" => 'B',
        "char" => 'C',
        "short" => 'S',
        "int" => 'I',
        "long" => 'J',
        "float" => 'F',
        "double" => 'D',
        class => return format!("{dimensions}L{};", class.replace('.', "/")),
    };
    format!("{dimensions}{primitive}")
}

/// The descriptor of a method, from its comma-separated parameter types and its return type.
pub fn method_descriptor(parameters: &str, returns: &str) -> String {
    let parameters: String =
        parameters.split(',').filter(|name| !name.trim().is_empty()).map(descriptor).collect();
    format!("({parameters}){}", descriptor(returns))
}

/// A type or method descriptor, with each class that `new_name` knows renamed.
pub fn rename<'a>(descriptor: &str, new_name: impl Fn(&str) -> Option<&'a str>) -> String {
    let mut renamed = String::with_capacity(descriptor.len());
    let mut rest = descriptor;
    while let Some((before, class)) = rest.split_once('L')
        && let Some((name, after)) = class.split_once(';')
    {
        let name = new_name(&name.replace('/', ".")).unwrap_or(name).replace('.', "/");
        renamed.extend([before, "L", &name, ";"]);
        rest = after;
    }
    renamed + rest
}
