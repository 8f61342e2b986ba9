//! The types of expressions, read from the JSON Schema of a job's row.

use std::fmt;

use cel::common::ast::{Expr, ListExpr, LiteralValue, MapExpr};

use crate::project::model::shape::Layout;

#[derive(Clone)]
pub enum Type<'a> {
    Bool,
    Int,
    Double,
    Text,
    /// Nanoseconds at run time.
    Duration,
    List(Box<Self>),
    /// Keys are strings.
    Map(Box<Self>),
    Object(Layout<'a>),
    /// Known only at run time: a Tekton pipeline, a port that may be a name, the items of `[]`.
    Any,
}

impl<'a> Type<'a> {
    pub fn of(layout: Layout<'a>) -> Self {
        if layout.fields().next().is_some() {
            return Self::Object(layout);
        }
        match (layout.json_type(), layout.items(), layout.values()) {
            (_, Some(items), _) => Self::list(Self::of(items)),
            (_, _, Some(values)) => Self::Map(Box::new(Self::of(values))),
            (Some("boolean"), ..) => Self::Bool,
            (Some("integer"), ..) => Self::Int,
            (Some("number"), ..) => Self::Double,
            (Some("string"), ..) => Self::Text,
            _ => Self::Any,
        }
    }

    pub fn list(items: Self) -> Self {
        Self::List(Box::new(items))
    }

    /// The type that values of both types have.
    pub fn shared(&self, other: &Self) -> Option<Self> {
        let names = |layout: &Layout<'a>| layout.fields().map(|(name, _)| name);
        match (self, other) {
            (Self::Any, known) | (known, Self::Any) => Some(known.clone()),
            (Self::List(a), Self::List(b)) => a.shared(b).map(Self::list),
            (Self::Map(a), Self::Map(b)) => a.shared(b).map(|values| Self::Map(Box::new(values))),
            (Self::Object(a), Self::Object(b)) => names(a).eq(names(b)).then(|| self.clone()),
            _ => (std::mem::discriminant(self) == std::mem::discriminant(other)).then(|| self.clone()),
        }
    }

    pub fn can_equal(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Int, Self::Double) | (Self::Double, Self::Int)) || self.shared(other).is_some()
    }

    /// What a field of this type reads as when it is unset.
    pub fn empty(&self) -> Expr {
        match self {
            Self::Bool => Expr::Literal(LiteralValue::Boolean(false.into())),
            Self::Int | Self::Duration => Expr::Literal(LiteralValue::Int(0.into())),
            Self::Double => Expr::Literal(LiteralValue::Double(0.0.into())),
            Self::Text | Self::Any => Expr::Literal(LiteralValue::String("".into())),
            Self::List(_) => Expr::List(ListExpr::default()),
            Self::Map(_) | Self::Object(_) => Expr::Map(MapExpr::default()),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int => f.write_str("int"),
            Self::Double => f.write_str("double"),
            Self::Text => f.write_str("string"),
            Self::Duration => f.write_str("duration"),
            Self::List(items) => write!(f, "list({items})"),
            Self::Map(values) => write!(f, "map({values})"),
            Self::Object(_) => f.write_str("object"),
            Self::Any => f.write_str("dyn"),
        }
    }
}
