//! The Trojan's own registers, and the ways that people spell them.

use itertools::Itertools;

use super::dice::decimal;
use super::host::Reset;
use super::text::names_in;

#[derive(Clone, Debug)]
pub enum Step {
    Set(String, String),
    /// Conditions in order of priority. An empty one is the final `else`.
    If(Vec<(String, Vec<Step>)>),
    /// A subject, and the arm for each label.
    Case(String, Vec<(String, Vec<Step>)>),
}

pub fn set(register: &str, value: impl ToString) -> Step {
    Step::Set(register.to_owned(), value.to_string())
}

pub fn when(condition: impl ToString, step: Step) -> Step {
    Step::If(vec![(condition.to_string(), vec![step])])
}

/// The steps, under a condition if there is one.
pub fn provided(condition: Option<&String>, steps: Vec<Step>) -> Vec<Step> {
    match condition {
        Some(condition) => vec![Step::If(vec![(condition.clone(), steps)])],
        None => steps,
    }
}

/// `if`, `else if` and so on, with one step in each arm.
pub fn first_of(arms: impl IntoIterator<Item = (String, Step)>) -> Step {
    Step::If(arms.into_iter().map(|(condition, step)| (condition, vec![step])).collect())
}

pub const ELSE: String = String::new();

/// An expression that can be any operator's operand.
pub fn operand(expression: &str) -> String {
    let mut depth = 0;
    let is_one_term = expression.chars().all(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth > 0 || character.is_alphanumeric() || "_$')]}.".contains(character)
    });
    if is_one_term { expression.to_owned() } else { format!("({expression})") }
}

pub fn not(condition: &str) -> String {
    format!("!{}", operand(condition))
}

pub fn joined(operator: &str, terms: &[String]) -> String {
    match terms {
        [term] => term.clone(),
        _ => terms.iter().map(|term| operand(term)).join(&format!(" {operator} ")),
    }
}

pub fn range(width: usize) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

pub fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("  {line}")).join("\n")
}

pub fn block(lines: &str) -> String {
    format!("begin\n{}\nend", indented(lines))
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    pub width: usize,
    pub start: String,
}

impl Register {
    pub fn new(name: &str, width: usize) -> Self {
        Self { name: name.to_owned(), width, start: decimal(width, 0) }
    }

    pub fn starting_at(self, start: String) -> Self {
        Self { start, ..self }
    }
}

/// Registers, and what they do each cycle.
#[derive(Clone, Debug)]
pub struct Machine {
    pub registers: Vec<Register>,
    pub steps: Vec<Step>,
}

/// Statements, with `spell` writing each assignment.
fn statements(steps: &[Step], spell: &dyn Fn(&str, &str) -> String) -> String {
    let arm = |steps: &[Step]| match steps {
        [Step::Set(register, value)] => spell(register, value),
        _ => block(&statements(steps, spell)),
    };
    let statement = |step: &Step| match step {
        Step::Set(register, value) => spell(register, value),
        Step::If(arms) => {
            let branch = |(condition, steps): &(String, Vec<Step>)| match condition.as_str() {
                "" => arm(steps),
                _ => format!("if ({condition}) {}", arm(steps)),
            };
            arms.iter().map(branch).join("\nelse ")
        }
        Step::Case(subject, arms) => {
            let arms = arms.iter().map(|(label, steps)| format!("{label}: {}", arm(steps))).join("\n");
            format!("case ({subject})\n{}\nendcase", indented(&arms))
        }
    };
    steps.iter().map(statement).join("\n")
}

/// A register's value after the steps, as one expression.
fn next_value(register: &str, steps: &[Step], mut value: String) -> String {
    for step in steps {
        let arms = match step {
            Step::Set(name, new) if name == register => vec![(ELSE, operand(new))],
            Step::Set(..) => continue,
            Step::If(arms) | Step::Case(_, arms) => {
                let condition = |label: &String| match step {
                    Step::Case(..) if label == "default" => ELSE,
                    Step::Case(subject, _) => format!("{subject} == {label}"),
                    _ => label.clone(),
                };
                arms.iter()
                    .map(|(label, steps)| (condition(label), next_value(register, steps, value.clone())))
                    .collect()
            }
        };
        for (condition, arm) in arms.into_iter().rev() {
            if condition.is_empty() {
                value = arm;
            } else if arm != value {
                value = format!("{} ? {} : {value}", operand(&condition), operand(&arm));
            }
        }
    }
    value
}

impl Machine {
    pub fn statements(&self) -> String {
        statements(&self.steps, &|register, value| format!("{register} <= {value};"))
    }

    /// One assignment to each register, with the choices as `?:`.
    pub fn expressions(&self) -> String {
        let assignment =
            |Register { name, .. }: &Register| format!("{name} <= {};", next_value(name, &self.steps, name.clone()));
        self.registers.iter().map(assignment).join("\n")
    }

    /// A combinational process that sets each `NAME_next`, and the clocked statements that take them.
    pub fn two_processes(&self) -> (String, String) {
        let each = |spell: &dyn Fn(&str) -> String| self.registers.iter().map(|it| spell(&it.name)).join("\n");
        let defaults = each(&|name| format!("{name}_next = {name};"));
        let choices = statements(&self.steps, &|register, value| format!("{register}_next = {value};"));
        let process = format!("always @(*) {}", block(&format!("{defaults}\n{choices}")));
        (process, each(&|name| format!("{name} <= {name}_next;")))
    }

    pub fn resets(&self) -> String {
        self.registers.iter().map(|register| format!("{} <= {};", register.name, register.start)).join("\n")
    }

    fn with_reset(&self, statements: &str, reset: Option<&Reset>) -> String {
        match reset {
            Some(reset) => {
                block(&format!("if ({}) {} else {}", reset.condition(), block(&self.resets()), block(statements)))
            }
            None => block(statements),
        }
    }

    pub fn clocked(&self, statements: &str, edge: &str, reset: Option<&Reset>) -> String {
        let reset_edge = match reset {
            Some(Reset { name, is_high: true, is_asynchronous: true }) => format!(" or posedge {name}"),
            Some(Reset { name, is_high: false, is_asynchronous: true }) => format!(" or negedge {name}"),
            _ => String::new(),
        };
        format!("always @({edge}{reset_edge}) {}", self.with_reset(statements, reset))
    }

    /// Latches: a process that waits for the signals that it reads.
    pub fn level_sensitive(&self, reset: Option<&Reset>, is_signal: impl Fn(&str) -> bool) -> String {
        let body = self.with_reset(&self.statements(), reset);
        let is_own = |name: &str| self.registers.iter().any(|register| register.name == name);
        let events = names_in(&body).into_iter().filter(|name| is_signal(name) && !is_own(name)).join(" or ");
        format!("always @({events}) {body}")
    }
}
