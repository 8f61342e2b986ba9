//! The Go types that Prow hands to templates.
//!
//! `types.txt` gives each type as `Name: member; member;`, with further lines indented. A member is one of:
//! - `Field Type`, `embeds Type`, `is Underlying` (which comes first), or `values a b c` for an enumeration;
//! - `Method(Parameter,Parameter) Result`, after `*` if it needs a pointer and `?` if that may also be nil.
//!   ` = x` adds what it returns for a zero receiver, where that is not zero: a value, `set` or `fails`.
//!
//! Methods that no template can call, for the number of their results, are left out.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

static DECLARATIONS: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut declarations = FxHashMap::<_, Vec<_>>::default();
    let mut name = "";
    for line in include_str!("types.txt").lines() {
        let members;
        (name, members) = line.split_once(':').unwrap_or((name, line));
        declarations.entry(name).or_default().extend(members.split_terminator(';').map(str::trim_ascii));
    }
    declarations
});

/// A type as Go writes it, such as `[]Pull`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Not in the table, so anything may be done with it.
    Unknown,
    /// `nil`, or the value of a missing map key.
    Nothing,
    Bool,
    Int,
    Float,
    Complex,
    Text,
    Struct,
    Pointer(Type),
    List(Type),
    /// Keys are always strings.
    Map(Type),
}

pub enum Member {
    Field(Type),
    Method(Method),
}

pub struct Method {
    pub parameters: Vec<Type>,
    pub result: Type,
    pub needs_pointer: bool,
    pub accepts_nil: bool,
    pub result_for_zero: Option<&'static str>,
}

impl Type {
    pub const UNKNOWN: Self = Self("any");
    pub const NOTHING: Self = Self("nil");
    pub const BOOL: Self = Self("bool");
    pub const INT: Self = Self("int");
    pub const STRING: Self = Self("string");

    pub fn kind(self) -> Kind {
        if let Some(target) = self.0.strip_prefix('*') {
            return Kind::Pointer(Self(target));
        }
        if let Some(element) = self.0.strip_prefix("[]") {
            return Kind::List(Self(element));
        }
        if let Some(element) = self.0.strip_prefix("map[string]") {
            return Kind::Map(Self(element));
        }
        match self.0 {
            "nil" => Kind::Nothing,
            "bool" => Kind::Bool,
            "int" | "int32" | "int64" | "uint8" => Kind::Int,
            "float64" => Kind::Float,
            "complex128" => Kind::Complex,
            "string" => Kind::Text,
            name if let Some(members) = DECLARATIONS.get(name) => {
                members.first().and_then(|first| first.strip_prefix("is ")).map_or(Kind::Struct, |is| Self(is).kind())
            }
            _ => Kind::Unknown,
        }
    }

    /// What a pointer points to; any other type stays.
    pub fn target(self) -> Self {
        Self(self.0.trim_start_matches('*'))
    }

    fn entries(self, prefix: &str) -> impl Iterator<Item = &'static str> {
        DECLARATIONS.get(self.0).into_iter().flatten().filter_map(move |entry| entry.strip_prefix(prefix))
    }

    fn embedded(self) -> impl Iterator<Item = Self> {
        self.entries("embeds ").map(Self)
    }

    /// The values of an enumeration; none for other types.
    pub fn values(self) -> impl Iterator<Item = &'static str> {
        self.entries("values ").flat_map(|values| values.split(' '))
    }

    fn own_members(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.entries("").filter_map(|entry| match entry.split_once([' ', '('])? {
            ("embeds", embedded) => Some((embedded.rsplit('.').next()?, entry)),
            ("is" | "values", _) => None,
            (name, _) => Some((name.trim_start_matches(['*', '?']), entry)),
        })
    }

    pub fn member(self, name: &str) -> Option<Member> {
        if let Some((_, entry)) = self.own_members().find(|(own, _)| *own == name) {
            return parse_member(entry);
        }
        // A name that two embedded types have is promoted from neither.
        let mut promoted = self.embedded().filter_map(|embedded| embedded.member(name));
        promoted.next().filter(|_| promoted.next().is_none())
    }

    /// Own and promoted.
    pub fn member_names(self) -> Vec<&'static str> {
        self.own_members().map(|(name, _)| name).chain(self.embedded().flat_map(Self::member_names)).collect()
    }

    /// Without the promoted ones.
    pub fn fields(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.own_members().filter_map(|(name, entry)| match parse_member(entry)? {
            Member::Field(field) => Some((name, field)),
            Member::Method(_) => None,
        })
    }

    pub fn is_comparable(self) -> bool {
        !matches!(self.kind(), Kind::List(_) | Kind::Map(_)) && self.fields().all(|(_, field)| field.is_comparable())
    }
}

fn parse_member(entry: &'static str) -> Option<Member> {
    let (signature, result_for_zero) =
        entry.split_once(" = ").map_or((entry, None), |(left, right)| (left, Some(right)));
    let (head, result) = signature.split_once(' ')?;
    let Some((name, parameters)) = head.trim_end_matches(')').split_once('(') else {
        return Some(Member::Field(Type(result)));
    };
    Some(Member::Method(Method {
        parameters: parameters.split_terminator(',').map(Type).collect(),
        result: Type(result),
        needs_pointer: name.starts_with(['*', '?']),
        accepts_nil: name.starts_with('?'),
        result_for_zero,
    }))
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.target().0)
    }
}
