//! The value of a pipeline: variables, fields and method calls.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use super::ast::{Name, Operand, Pipeline, Term};
use super::literal::Literal;
use super::types::{Kind, Member, Method, Type};
use super::value::{Known, Value};
use super::walk::{Cause, Walk};
use crate::base::fault::Problem;
use crate::base::words::closest;

/// What is written after the first word of a command, and what is piped into it.
#[derive(Default)]
pub struct Inputs<'w> {
    pub written: &'w [Operand<'w>],
    pub piped: Option<Argument>,
}

impl Inputs<'_> {
    pub fn count(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

pub struct Argument {
    pub value: Value,
    pub range: Range<usize>,
    /// A constant takes on the type that is asked for.
    is_constant: bool,
}

impl Argument {
    pub fn computed(value: Value, range: Range<usize>) -> Self {
        Self { value, range, is_constant: false }
    }
}

impl<'w> Walk<'w> {
    pub fn pipeline(&mut self, pipeline: &'w Pipeline, dot: &Value) -> Value {
        let mut piped = None;
        for command in &pipeline.commands {
            let range = pipeline.range.start..command.arguments.last().unwrap_or(&command.head).range.end;
            let value = match command.head.term {
                Term::Literal(Literal::Nil) => {
                    self.invalid(&command.head.range, "`nil` can only be an argument".into())
                }
                _ => self.operand(&command.head, Inputs { written: &command.arguments, piped }, dot),
            };
            piped = Some(Argument::computed(value, range));
        }
        let value = piped.map_or_else(Value::unknown, |last| last.value);
        for variable in &pipeline.variables {
            self.bind(variable, pipeline.assigns, value.clone());
        }
        value
    }

    pub fn argument(&mut self, operand: &'w Operand, dot: &Value) -> Argument {
        let value = self.operand(operand, Inputs::default(), dot);
        Argument { value, range: operand.range.clone(), is_constant: matches!(operand.term, Term::Literal(_)) }
    }

    pub fn arguments(&mut self, inputs: Inputs<'w>, dot: &Value) -> Vec<Argument> {
        inputs.written.iter().map(|operand| self.argument(operand, dot)).chain(inputs.piped).collect()
    }

    fn operand(&mut self, operand: &'w Operand, inputs: Inputs<'w>, dot: &Value) -> Value {
        let Some((last, before)) = operand.fields.split_last() else {
            return self.term(operand, inputs, dot);
        };
        let mut value = self.term(operand, Inputs::default(), dot);
        for field in before {
            value = self.select(&value, field, operand.range.start, Inputs::default(), dot);
        }
        self.select(&value, last, operand.range.start, inputs, dot)
    }

    fn term(&mut self, operand: &'w Operand, inputs: Inputs<'w>, dot: &Value) -> Value {
        let value = match &operand.term {
            Term::Function(function) => self.call_function(*function, &operand.range, inputs, dot),
            _ if inputs.count() > 0 => self.not_callable(&operand.range),
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name).map_or_else(Value::unknown, |value| value.clone()),
            Term::Group(pipeline) => self.pipeline(pipeline, dot),
            Term::Literal(Literal::Nil) => Value::nothing(),
            Term::Literal(Literal::Bool(truth)) => Value::bool(Some(*truth)),
            Term::Literal(Literal::Int(number)) => Value::int(Some(*number)),
            Term::Literal(Literal::Float(number)) => Value::new(Type("float64"), Known::Float(*number)),
            Term::Literal(Literal::Complex { is_zero }) => Value::new(Type("complex128"), Known::set_if(!is_zero)),
            Term::Literal(Literal::Text(text)) => Value::new(Type::STRING, Known::text(text)),
            Term::Literal(Literal::Oversized) => {
                self.invalid(&operand.range, "the number is too large for an `int`".into())
            }
        };
        self.settle(value)
    }

    fn not_callable(&mut self, range: &Range<usize>) -> Value {
        let source = self.source(range);
        let problem = Problem::new(range.clone(), format!("`{source}` is not a function, but is given arguments"));
        self.note(Cause::Invalid, problem.help(format!("the function comes first, as in `eq {source} \"x\"`")))
    }

    /// `.name` on a receiver whose text begins at `start`.
    fn select(&mut self, receiver: &Value, name: &Name, start: usize, inputs: Inputs<'w>, dot: &Value) -> Value {
        let chain = start..name.range.end;
        let target = receiver.target();
        match (target.ty.kind(), target.ty.member(name.text)) {
            (Kind::Nothing, _) => target,
            (Kind::Unknown, _) if receiver.is_nil_pointer() => self.absent(receiver, &chain, "is nil"),
            (Kind::Unknown, _) => {
                self.arguments(inputs, dot);
                Value::unknown()
            }
            (_, Some(Member::Method(method))) if target.addressable || !method.needs_pointer => {
                self.call_method(receiver, &method, &chain, inputs, dot)
            }
            (_, Some(Member::Method(_))) => {
                let message = format!("the method `{}` needs a pointer, and this {} is a copy", name.text, target.ty);
                self.invalid(&name.range, message)
            }
            (Kind::Map(_), _) | (_, Some(Member::Field(_))) if inputs.count() > 0 => self.not_callable(&chain),
            (Kind::Map(_), _) if target.length() == Some(0) => Value { type_varies: true, ..Value::nothing() },
            (Kind::Map(element), _) => target.part(element, Known::Nothing),
            (_, Some(Member::Field(ty))) => {
                if receiver.is_nil_pointer() {
                    self.absent(receiver, &chain, "is nil");
                }
                let path = target.path.as_ref().map(|path| format!("{path}.{}", name.text).into());
                let known = match target.known {
                    Known::Zero => Known::Zero,
                    _ => path.as_deref().map(|path| self.data.at(path)).unwrap_or_default(),
                };
                Value { path, addressable: target.addressable, ..target.part(ty, known) }
            }
            (_, None) => {
                let help = self.field_help(target.ty, self.source(&(start..name.range.start)), name.text);
                let message = format!("{} has no field `{}`", target.ty, name.text);
                self.note(Cause::Invalid, Problem { range: name.range.clone(), message, help })
            }
        }
    }

    fn field_help(&self, ty: Type, receiver: &str, name: &str) -> Option<String> {
        if let Kind::List(element) = ty.kind() {
            let list = if receiver.is_empty() { "." } else { receiver };
            element.member(name)?;
            return Some(format!("it is a list: use `range`, or `(index {list} 0).{name}`"));
        }
        let names = ty.member_names();
        let lower = name.to_lowercase();
        let alike = |other: &&str| other.to_lowercase().starts_with(&lower) || lower.starts_with(&other.to_lowercase());
        let root = self.data.root().ty.target();
        let meant = closest(name, names.iter().copied())
            .map(|near| format!("{receiver}.{near}"))
            .or_else(|| route(ty, name).map(|route| format!("{receiver}{route}")))
            .or_else(|| names.iter().copied().find(alike).map(|near| format!("{receiver}.{near}")))
            .or_else(|| route(root, name).map(|route| format!("${route}")));
        if let Some(meant) = meant.filter(|_| ty.kind() == Kind::Struct) {
            return Some(format!("did you mean `{meant}`?"));
        }
        let fields: Vec<_> = ty.fields().map(|(field, _)| field).collect();
        (!fields.is_empty()).then(|| format!("its fields are {}", fields.join(", ")))
    }

    fn call_method(
        &mut self,
        receiver: &Value,
        method: &Method,
        range: &Range<usize>,
        inputs: Inputs<'w>,
        dot: &Value,
    ) -> Value {
        let wanted = method.parameters.len();
        if !self.has_count(range, &inputs, wanted..=wanted) {
            return Value::unknown();
        }
        let arguments = self.arguments(inputs, dot);
        for (argument, parameter) in arguments.iter().zip(&method.parameters) {
            self.pass(argument, *parameter);
        }
        if receiver.is_nil_pointer() && !method.accepts_nil {
            self.absent(receiver, range, "is nil");
        }
        if !matches!(receiver.known, Known::Zero | Known::Blank) || wanted > 0 {
            // The one method that makes a string from an argument is `Format`, which prints something for any layout.
            let prints =
                method.result == Type::STRING && arguments.iter().any(|layout| layout.value.truth() == Some(true));
            return receiver.part(method.result, if prints { Known::Set } else { Known::Nothing });
        }
        let known = match method.result_for_zero {
            Some("fails") => return self.absent(receiver, range, "does not have what the method returns"),
            Some("set") if receiver.is_nil_pointer() => Known::Nothing,
            Some("set" | "true") => Known::Set,
            Some(value) => value.parse().map_or_else(|_| Known::text(value), Known::Int),
            None => Known::Zero,
        };
        receiver.part(method.result, known)
    }

    pub fn has_count(&mut self, callee: &Range<usize>, inputs: &Inputs, wanted: RangeInclusive<usize>) -> bool {
        let given = inputs.count();
        if wanted.contains(&given) {
            return true;
        }
        let limit = given.clamp(*wanted.start(), *wanted.end());
        let bound = match wanted.start() == wanted.end() {
            true => "",
            false if given < limit => "at least ",
            false => "at most ",
        };
        let plural = if limit == 1 { "" } else { "s" };
        let message = format!("`{}` takes {bound}{limit} argument{plural}, but gets {given}", self.source(callee));
        let help = inputs.written.iter().any(|operand| matches!(operand.term, Term::Function(_))) || given < limit;
        let help = help.then(|| "put parentheses around a call that is used as an argument".into());
        self.note(Cause::Invalid, Problem { range: callee.clone(), message, help });
        false
    }

    /// Checks that an argument can be a parameter of the given type.
    pub fn pass(&mut self, argument: &Argument, parameter: Type) {
        let value = &argument.value;
        let fits = match (value.ty.kind(), parameter.kind()) {
            _ if value.ty == parameter || value.ty == Type::UNKNOWN || parameter == Type::UNKNOWN => true,
            (Kind::Nothing, wanted) => matches!(wanted, Kind::Pointer(_) | Kind::List(_) | Kind::Map(_)),
            (Kind::Int, Kind::Int) => argument.is_constant,
            (Kind::Float, Kind::Int) => argument.is_constant && value.as_float().is_some_and(|n| n.fract() == 0.0),
            (Kind::Pointer(target), _) if target == parameter => {
                if value.is_nil_pointer() {
                    self.absent(value, &argument.range, "is nil");
                }
                true
            }
            (_, Kind::Pointer(target)) => target == value.ty && value.addressable,
            _ => false,
        };
        if !fits {
            self.wrong_type(argument, &format!("a {parameter}"));
        }
    }

    pub fn wrong_type(&mut self, argument: &Argument, wanted: &str) -> Value {
        let (source, ty) = (self.source(&argument.range), argument.value.ty);
        let message = format!("`{source}` has the type `{}`, where {wanted} is needed", ty.0);
        let help =
            (ty.kind() == Kind::Text && ty != Type::STRING).then(|| format!("`(print {source})` is a plain string"));
        self.note(Cause::Invalid, Problem { range: argument.range.clone(), message, help })
    }
}

/// The shortest way from a struct to a field of this name, through at most two other structs.
fn route(from: Type, name: &str) -> Option<String> {
    let mut queue = VecDeque::from([(from, String::new(), 0)]);
    while let Some((ty, path, steps)) = queue.pop_front() {
        for (field, inner) in ty.fields() {
            if field.eq_ignore_ascii_case(name) {
                return Some(format!("{path}.{field}"));
            }
            if steps < 2 {
                queue.push_back((inner.target(), format!("{path}.{field}"), steps + 1));
            }
        }
    }
    None
}
