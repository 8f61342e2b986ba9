//! Builds the tree, and refuses what Go's `Parse` refuses.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Range;

use super::Dialect;
use super::ast::{Body, Command, Name, Node, Operand, Pipeline, Template, Term};
use super::functions::Function;
use super::lexer::{self, Kind, Token};
use super::literal::{self, Literal};
use crate::base::fault::Problem;
use crate::base::words::closest;

/// Blocks and parentheses within each other. Go allows more, on a stack that can grow.
pub const MAX_NESTING: usize = 100;

const KEYWORDS: [&str; 10] = ["if", "else", "end", "with", "range", "break", "continue", "define", "block", "template"];

impl<'t> Template<'t> {
    pub fn parse(text: &'t str, dialect: Dialect) -> Result<Self, Problem> {
        let mut parser = Parser {
            tokens: lexer::tokens(text)?,
            at: 0,
            dialect,
            scope: Scope::default(),
            nesting: 0,
            template: Template { text, name: dialect.name, bodies: BTreeMap::new(), reassigned: BTreeSet::new() },
        };
        let (body, stop) = parser.body()?;
        if stop.kind != Kind::End {
            return Err(Problem::new(
                stop.range,
                format!("this `{}` has no matching `if`, `with` or `range`", stop.text),
            ));
        }
        parser.register(dialect.name.into(), body, 0..text.len())?;
        Ok(parser.template)
    }
}

/// Starts afresh in each `define` and `block`.
#[derive(Default)]
struct Scope<'t> {
    variables: Vec<&'t str>,
    in_loop: bool,
}

struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
    dialect: Dialect,
    scope: Scope<'t>,
    nesting: usize,
    template: Template<'t>,
}

impl<'t> Parser<'t> {
    fn peek(&self, ahead: usize) -> &Token<'t> {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token<'t> {
        let token = self.peek(0).clone();
        self.at += 1;
        token
    }

    fn take(&mut self, kind: Kind) -> Option<Token<'t>> {
        (self.peek(0).kind == kind).then(|| self.next())
    }

    fn close(&mut self, keyword: &Token) -> Result<(), Problem> {
        let token = self.next();
        match token.kind {
            Kind::Close => Ok(()),
            _ => Err(Problem::new(token.range, format!("`{}` cannot follow this `{}`", token.text, keyword.text))),
        }
    }

    fn nested<T>(&mut self, opener: &Token, parse: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        if self.nesting == MAX_NESTING {
            let message = format!("it nests deeper than the {MAX_NESTING} levels that plimsoll reads");
            return Err(Problem::new(opener.range.clone(), message));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Reads up to and including the word `else` or `end`, or the end of the text, and returns that token too.
    fn body(&mut self) -> Result<(Body<'t>, Token<'t>), Problem> {
        let mut body = Body::default();
        loop {
            let token = self.next();
            match token.kind {
                Kind::End => return Ok((body, token)),
                Kind::Text => body.has_text = true,
                _ if matches!(self.peek(0).text, "else" | "end") => return Ok((body, self.next())),
                _ if self.peek(0).text == "define" && self.nesting == 0 => self.define()?,
                _ => body.nodes.push(self.action()?),
            }
        }
    }

    /// The body of the block that `keyword` opened, and the `else` or `end` after it.
    fn branch(&mut self, keyword: &Token) -> Result<(Body<'t>, Token<'t>), Problem> {
        let (body, stop) = self.nested(keyword, Self::body)?;
        if stop.kind == Kind::End {
            let problem = Problem::new(keyword.range.clone(), format!("this `{}` has no `end`", keyword.text));
            return Err(problem.help("close it with `{{end}}`"));
        }
        Ok((body, stop))
    }

    fn last_branch(&mut self, keyword: &Token) -> Result<Body<'t>, Problem> {
        let (body, stop) = self.branch(keyword)?;
        if stop.text == "else" {
            return Err(Problem::new(
                stop.range,
                format!("the `{}` needs its `end` here, not an `else`", keyword.text),
            ));
        }
        self.close(&stop)?;
        Ok(body)
    }

    fn else_branch(&mut self, keyword: &Token, stop: &Token) -> Result<Body<'t>, Problem> {
        self.close(stop)?;
        if stop.text == "else" { self.last_branch(keyword) } else { Ok(Body::default()) }
    }

    fn action(&mut self) -> Result<Node<'t>, Problem> {
        match self.peek(0).text {
            "if" | "with" => self.choice(),
            "range" => self.range(),
            "template" | "block" => self.call(),
            "break" | "continue" => self.jump(),
            _ => self.pipeline(Kind::Close, 1).map(Node::Action),
        }
    }

    fn choice(&mut self) -> Result<Node<'t>, Problem> {
        let keyword = self.next();
        let outer_variables = self.scope.variables.len();
        let mut arms = Vec::new();
        let otherwise = loop {
            let condition = self.pipeline(Kind::Close, 1)?;
            let (body, stop) = self.branch(&keyword)?;
            arms.push((condition, body));
            if stop.text != "else" || self.peek(0).text != keyword.text {
                break self.else_branch(&keyword, &stop)?;
            }
            self.next();
        };
        self.scope.variables.truncate(outer_variables);
        Ok(Node::Choice { moves_dot: keyword.text == "with", arms, otherwise })
    }

    fn range(&mut self) -> Result<Node<'t>, Problem> {
        let keyword = self.next();
        let outer_variables = self.scope.variables.len();
        let over = self.pipeline(Kind::Close, 2)?;
        let was_in_loop = mem::replace(&mut self.scope.in_loop, true);
        let (body, stop) = self.branch(&keyword)?;
        self.scope.in_loop = was_in_loop;
        let otherwise = self.else_branch(&keyword, &stop)?;
        self.scope.variables.truncate(outer_variables);
        Ok(Node::Loop { over, body, otherwise })
    }

    fn jump(&mut self) -> Result<Node<'t>, Problem> {
        let keyword = self.next();
        self.close(&keyword)?;
        if !self.scope.in_loop {
            return Err(Problem::new(keyword.range, format!("`{}` is outside any `range`", keyword.text)));
        }
        Ok(if keyword.text == "break" { Node::Break } else { Node::Continue })
    }

    fn call(&mut self) -> Result<Node<'t>, Problem> {
        let keyword = self.next();
        let (name, range) = self.template_name(&keyword)?;
        let is_block = keyword.text == "block";
        let has_argument = is_block || self.take(Kind::Close).is_none();
        let argument = has_argument.then(|| self.pipeline(Kind::Close, 1)).transpose()?;
        if is_block {
            self.definition(&keyword, name.clone(), range.clone())?;
        }
        Ok(Node::Call { name, range, argument })
    }

    fn define(&mut self) -> Result<(), Problem> {
        let keyword = self.next();
        let (name, range) = self.template_name(&keyword)?;
        self.close(&keyword)?;
        self.definition(&keyword, name, range)
    }

    fn template_name(&mut self, keyword: &Token) -> Result<(Vec<u8>, Range<usize>), Problem> {
        let token = self.next();
        match (token.kind == Kind::Quoted).then(|| literal::quoted(token.text)).flatten() {
            Some(Literal::Text(name)) => Ok((name, token.range)),
            _ => Err(Problem::new(token.range, format!("`{}` needs a name in double quotes", keyword.text))),
        }
    }

    fn definition(&mut self, keyword: &Token, name: Vec<u8>, range: Range<usize>) -> Result<(), Problem> {
        let outer = mem::take(&mut self.scope);
        let body = self.last_branch(keyword)?;
        self.scope = outer;
        self.register(name, body, range)
    }

    fn register(&mut self, name: Vec<u8>, body: Body<'t>, range: Range<usize>) -> Result<(), Problem> {
        if self.template.bodies.get(&name).is_none_or(Body::is_blank) {
            self.template.bodies.insert(name, body);
        } else if !body.is_blank() {
            let name = String::from_utf8_lossy(&name);
            return Err(Problem::new(range, format!("the template `{name}` is defined twice")));
        }
        Ok(())
    }

    fn pipeline(&mut self, closer: Kind, most_variables: usize) -> Result<Pipeline<'t>, Problem> {
        let (variables, assigns) = self.declarations(most_variables)?;
        let start = self.peek(0).range.start;
        let mut commands: Vec<Command> = Vec::new();
        // Go lets a pipeline end in `|`.
        while commands.is_empty() || self.peek(0).kind != closer {
            let command = self.command(closer)?;
            let is_constant =
                matches!(command.head.term, Term::Dot | Term::Literal(_)) && command.head.fields.is_empty();
            if is_constant && !commands.is_empty() {
                let message =
                    format!("`{}` cannot take a piped value", &self.template.text[command.head.range.clone()]);
                return Err(
                    Problem::new(command.head.range, message).help("only a function or a method can follow `|`")
                );
            }
            commands.push(command);
            self.take(Kind::Pipe);
        }
        let range = start..self.tokens[self.at - 1].range.end;
        self.next();
        Ok(Pipeline { variables, assigns, commands, range })
    }

    fn declarations(&mut self, most: usize) -> Result<(Vec<Name<'t>>, bool), Problem> {
        let mut variables = Vec::new();
        while self.peek(0).kind == Kind::Variable
            && matches!(self.peek(1).kind, Kind::Declare | Kind::Assign | Kind::Comma)
        {
            let (variable, operator) = (self.next(), self.next());
            self.scope.variables.push(variable.text);
            variables.push(Name { text: variable.text, range: variable.range });
            if operator.kind == Kind::Assign {
                self.template.reassigned.extend(variables.iter().map(|name| name.text));
            }
            if operator.kind != Kind::Comma {
                return Ok((variables, operator.kind == Kind::Assign));
            }
            if variables.len() == most || self.peek(0).kind != Kind::Variable {
                let problem = Problem::new(operator.range, "`,` is not allowed here");
                return Err(problem.help("separate arguments with spaces; only `range $i, $x :=` takes a comma"));
            }
        }
        Ok((variables, false))
    }

    fn command(&mut self, closer: Kind) -> Result<Command<'t>, Problem> {
        let mut command = Command { head: self.operand()?, arguments: Vec::new() };
        loop {
            let token = self.peek(0);
            if token.kind == closer || token.kind == Kind::Pipe {
                return Ok(command);
            }
            if token.kind == Kind::Close {
                return Err(Problem::new(token.range.clone(), "the action ends inside parentheses").help("add a `)`"));
            }
            let touches = !token.after_space;
            let argument = self.operand()?;
            if touches {
                let problem = Problem::new(argument.range, "there is no space before this argument");
                return Err(problem.help("separate them with a space: a call is written `f a b`"));
            }
            command.arguments.push(argument);
        }
    }

    fn operand(&mut self) -> Result<Operand<'t>, Problem> {
        let first = self.peek(0).clone();
        let term = if first.kind == Kind::Field { Term::Dot } else { self.term()? };
        let mut fields = Vec::new();
        while self.peek(0).kind == Kind::Field && (!self.peek(0).after_space || self.peek(0).range == first.range) {
            let field = self.next();
            if first.kind == Kind::Dot || matches!(term, Term::Literal(_)) {
                return Err(Problem::new(field.range, format!("a field cannot follow `{}`", first.text)));
            }
            fields.push(Name { text: &field.text[1..], range: field.range });
        }
        Ok(Operand { term, fields, range: first.range.start..self.tokens[self.at - 1].range.end })
    }

    fn term(&mut self) -> Result<Term<'t>, Problem> {
        let token = self.next();
        let problem = |what: &str| Problem::new(token.range.clone(), format!("`{}` {what}", token.text.trim()));
        match token.kind {
            Kind::Dot => Ok(Term::Dot),
            Kind::Word => self.word(&token),
            Kind::Variable if token.text == "$" || self.scope.variables.contains(&token.text) => {
                Ok(Term::Variable(Name { text: token.text, range: token.range }))
            }
            Kind::Variable => Err(match closest(token.text, self.scope.variables.iter().copied()) {
                Some(name) => problem("is not declared here").help(format!("did you mean `{name}`?")),
                None => {
                    problem("is not declared here").help("a variable lasts from its `:=` to the `end` of its block")
                }
            }),
            Kind::Number => literal::number(token.text).map(Term::Literal).ok_or_else(|| problem("is not a number")),
            Kind::Quoted => {
                literal::quoted(token.text).map(Term::Literal).ok_or_else(|| match token.text.starts_with('\'') {
                    true => problem("is not one character").help("put a string in double quotes"),
                    false => problem("has an escape that Go does not know")
                        .help("double the backslash, or quote with backticks"),
                })
            }
            Kind::LeftParen => {
                let group = self.nested(&token, |parser| parser.pipeline(Kind::RightParen, 1))?;
                Ok(Term::Group(Box::new(group)))
            }
            Kind::Assign => Err(problem("is not allowed here").help("compare with `eq A B`")),
            Kind::Comma => Err(problem("is not allowed here").help("separate arguments with spaces")),
            Kind::Close => Err(problem("comes before any value")),
            _ => Err(problem("is not allowed here")),
        }
    }

    fn word(&self, token: &Token) -> Result<Term<'t>, Problem> {
        let word = token.text;
        match word {
            "nil" => return Ok(Term::Literal(Literal::Nil)),
            "true" | "false" => return Ok(Term::Literal(Literal::Bool(word == "true"))),
            _ if KEYWORDS.contains(&word) => {
                return Err(Problem::new(token.range.clone(), format!("the keyword `{word}` is not allowed here")));
            }
            _ => {}
        }
        let available =
            || Function::ALL.into_iter().filter(|(_, f)| *f != Function::Replace || self.dialect.has_replace);
        if let Some((_, function)) = available().find(|(name, _)| *name == word) {
            return Ok(Term::Function(function));
        }
        let names = || available().map(|(name, _)| name);
        let help = match closest(word, names().chain(KEYWORDS)) {
            Some(name) => format!("did you mean `{name}`?"),
            None if word == "replace" => "only the `job_url_template` of a Jenkins operator has it".into(),
            None if word.starts_with(char::is_uppercase) => format!("a field starts with a dot: `.{word}`"),
            None => format!("the functions are {}", names().collect::<Vec<_>>().join(", ")),
        };
        Err(Problem::new(token.range.clone(), format!("there is no function `{word}`")).help(help))
    }
}
