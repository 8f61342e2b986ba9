//! Values of which the type, and perhaps some of the content, is known.

use std::rc::Rc;

use super::types::{Kind, Type};

/// What is known of a value's content.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Known {
    #[default]
    Nothing,
    /// Go's zero value, all the way down: nil, empty, false or 0.
    Zero,
    /// Anything but the zero value.
    Set,
    /// A pointer to the zero value.
    Blank,
    Int(i64),
    Float(f64),
    Text(Rc<[u8]>),
    /// A list of this length.
    Length(usize),
}

impl Known {
    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::Text(text.as_ref().into())
    }

    pub fn set_if(is_set: bool) -> Self {
        if is_set { Self::Set } else { Self::Zero }
    }
}

/// What a template is executed on.
pub struct Data {
    root: Value,
    facts: Vec<(&'static str, Known)>,
}

impl Data {
    /// Any value of a type in `types.txt`, with a `*` where Prow passes a pointer.
    pub fn any(type_name: &'static str) -> Self {
        Self::new(type_name, Known::Set)
    }

    /// A pointer to a struct in which nothing is set.
    pub fn blank(type_name: &'static str) -> Self {
        Self::new(type_name, Known::Blank)
    }

    fn new(type_name: &'static str, known: Known) -> Self {
        Self { root: Value { path: Some("".into()), ..Value::new(Type(type_name), known) }, facts: Vec::new() }
    }

    /// States what is at a path such as `.Spec.Refs`.
    pub fn with(mut self, path: &'static str, known: Known) -> Self {
        self.facts.push((path, known));
        self
    }

    pub(super) fn root(&self) -> Value {
        self.root.clone()
    }

    pub(super) fn at(&self, path: &str) -> Known {
        self.facts.iter().find(|(stated, _)| *stated == path).map(|(_, known)| known.clone()).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub known: Known,
    /// Where it is in the data.
    pub path: Option<Rc<str>>,
    /// Only then does it have the methods that need a pointer.
    pub addressable: bool,
    /// With other data it could have another type.
    pub type_varies: bool,
}

impl Value {
    pub fn new(ty: Type, known: Known) -> Self {
        Self { ty, known, path: None, addressable: false, type_varies: false }
    }

    pub fn of(ty: Type) -> Self {
        Self::new(ty, Known::Nothing)
    }

    pub fn unknown() -> Self {
        Self::of(Type::UNKNOWN)
    }

    pub fn nothing() -> Self {
        Self::new(Type::NOTHING, Known::Zero)
    }

    pub fn bool(truth: Option<bool>) -> Self {
        Self::new(Type::BOOL, truth.map(Known::set_if).unwrap_or_default())
    }

    pub fn int(number: Option<i64>) -> Self {
        Self::new(Type::INT, number.map(Known::Int).unwrap_or_default())
    }

    /// A field, element or result of this value.
    pub fn part(&self, ty: Type, known: Known) -> Self {
        Self { type_varies: self.type_varies, ..Self::new(ty, known) }
    }

    /// What a pointer points to; any other value stays.
    pub fn target(&self) -> Self {
        let Kind::Pointer(ty) = self.ty.kind() else { return self.clone() };
        let known = if self.known == Known::Blank { Known::Zero } else { Known::Nothing };
        Self { ty, known, addressable: true, ..self.clone() }
    }

    pub fn is_nil_pointer(&self) -> bool {
        self.known == Known::Zero && matches!(self.ty.kind(), Kind::Pointer(_))
    }

    /// As `if` sees it.
    pub fn truth(&self) -> Option<bool> {
        match (self.ty.kind(), &self.known) {
            (Kind::Struct, _) | (_, Known::Set | Known::Blank) => Some(true),
            (Kind::Unknown, _) | (_, Known::Nothing) => None,
            (_, Known::Zero) => Some(false),
            (_, Known::Int(number)) => Some(*number != 0),
            (_, Known::Float(number)) => Some(*number != 0.0),
            (_, Known::Text(text)) => Some(!text.is_empty()),
            (_, Known::Length(length)) => Some(*length != 0),
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.known {
            Known::Int(number) => Some(number),
            Known::Zero if self.ty.kind() == Kind::Int => Some(0),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match self.known {
            Known::Float(number) => Some(number),
            Known::Zero if self.ty.kind() == Kind::Float => Some(0.0),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&[u8]> {
        match &self.known {
            Known::Text(text) => Some(text),
            Known::Zero if self.ty.kind() == Kind::Text => Some(b""),
            _ => None,
        }
    }

    /// Of a string, list or map.
    pub fn length(&self) -> Option<usize> {
        match &self.known {
            Known::Text(text) => Some(text.len()),
            Known::Length(length) => Some(*length),
            Known::Zero if self.ty.kind() != Kind::Unknown => Some(0),
            _ => None,
        }
    }
}
