//! Reading a target attribute back, apart from the code that writes one.

pub(crate) struct Attribute<'a>(pub(crate) &'a str);

impl Attribute<'_> {
    /// Whether it names a type, a storage width, a class of operations, `dot` or `mma`.
    pub(crate) fn has(&self, word: &str) -> bool {
        let (_, fields) = self.0.split_once("wgp = <").unwrap();
        let (capabilities, _) = fields.split_once("subgroup_size_choices").unwrap();
        capabilities.split([' ', ',', '|']).any(|it| it == word)
    }

    /// The number, or the list of numbers, of a field.
    pub(crate) fn numbers(&self, field: &str) -> Vec<u64> {
        let (_, rest) = self.0.split_once(&format!("{field} = ")).unwrap();
        let value = match rest.strip_prefix('[') {
            Some(list) => list.split(']').next(),
            None => rest.split([',', '>']).next(),
        };
        value
            .unwrap()
            .split(", ")
            .map(|it| it.parse().unwrap())
            .collect()
    }
}
