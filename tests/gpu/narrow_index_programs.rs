//! Random index computations, as IR, with inputs that honour what the IR promises.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// How many i64 parameters a program has.
pub const INPUTS: usize = 4;

const BINARY: [&str; 13] =
    ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"];
const FLAGGED: [&str; 8] =
    ["add nsw", "add nuw", "sub nsw", "sub nuw", "mul nsw", "mul nuw", "or disjoint", "lshr exact"];
const EXTREMES: [&str; 4] = ["smin", "smax", "umin", "umax"];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// How a program tells the compiler the range of an input.
#[derive(Clone, Copy, Debug)]
enum Proof {
    Attribute,
    Assume,
    Branch,
    /// The input passes through an i32, so only its low bits count.
    Extension(&'static str),
    None,
}

#[derive(Clone, Copy, Debug)]
struct Input {
    low: i64,
    high: i64,
    proof: Proof,
}

#[derive(Clone, Copy, Debug)]
enum Operand {
    Constant(i64),
    Earlier(Index),
    Latest,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Binary(&'static str),
    /// An operation that may give poison, a minimum or maximum of that, and a select that keeps the poison out.
    Flagged(&'static str, &'static str),
    Extreme(&'static str),
    Select(&'static str),
    /// A comparison, a branch on it, an operation on one side, and a phi.
    Diamond(&'static str, &'static str),
    /// A loop of up to eight rounds that folds its counter into an accumulator.
    Loop(&'static str),
    /// A `trunc` to this width, and this extension back.
    Cast(u32, &'static str),
}

#[derive(Clone, Copy, Debug)]
struct Statement {
    kind: Kind,
    operands: [Operand; 3],
    is_stored: bool,
}

/// A function `@f(ptr %out, i64 × INPUTS)` that has no undefined behaviour and stores no poison.
#[derive(Clone, Debug)]
pub struct Program {
    inputs: [Input; INPUTS],
    statements: Vec<Statement>,
}

fn number() -> impl Strategy<Value = i64> {
    let edges = vec![1 << 15, 1 << 16, -(1 << 31), 1 << 31, 1 << 32, -(1 << 32), 32, i64::MIN];
    prop_oneof![
        3 => -3_i64..9,
        1 => -70_i64..1100,
        2 => (select(edges), -2_i64..=2).prop_map(|(edge, distance)| edge.wrapping_add(distance)),
    ]
}

fn input() -> impl Strategy<Value = Input> {
    use Proof::*;
    let proofs = vec![Attribute, Attribute, Attribute, Assume, Branch, Extension("sext"), Extension("zext"), None];
    (number(), number(), select(proofs)).prop_map(|(a, b, proof)| Input { low: a.min(b), high: a.max(b), proof })
}

fn statement() -> impl Strategy<Value = Statement> {
    let kind = prop_oneof![
        10 => select(&BINARY[..]).prop_map(Kind::Binary),
        2 => (select(&FLAGGED[..]), select(&EXTREMES[..])).prop_map(|(op, name)| Kind::Flagged(op, name)),
        4 => select(&EXTREMES[..]).prop_map(Kind::Extreme),
        2 => select(&PREDICATES[..]).prop_map(Kind::Select),
        2 => (select(&PREDICATES[..]), select(&BINARY[..])).prop_map(|(test, op)| Kind::Diamond(test, op)),
        1 => select(&BINARY[..]).prop_map(Kind::Loop),
        1 => (select(vec![8, 16, 32, 32, 33]), select(vec!["sext", "zext"])).prop_map(|(to, back)| Kind::Cast(to, back)),
    ];
    let operand = || {
        prop_oneof![
            number().prop_map(Operand::Constant),
            any::<Index>().prop_map(Operand::Earlier),
            Just(Operand::Latest)
        ]
    };
    (kind, [operand(), operand(), operand()], proptest::bool::weighted(0.3))
        .prop_map(|(kind, operands, is_stored)| Statement { kind, operands, is_stored })
}

/// Programs of up to a dozen statements.
pub fn program() -> impl Strategy<Value = Program> {
    let any_inputs = [input(), input(), input(), input()];
    // The traps at the very ends of i32, such as INT32_MIN by -1, need inputs that span it exactly.
    let spanning = Just([Input { low: 1, high: 32, proof: Proof::Extension("sext") }; INPUTS]);
    (prop_oneof![2 => any_inputs, 1 => spanning], proptest::collection::vec(statement(), 1..12))
        .prop_map(|(inputs, statements)| Program { inputs, statements })
}

/// The text of a function's body, and where it has got to.
#[derive(Default)]
struct Body {
    text: String,
    names: usize,
    block: String,
}

impl Body {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "  {}", line.as_ref()).unwrap();
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn value(&mut self, instruction: impl AsRef<str>) -> String {
        let name = self.fresh();
        self.line(format!("{name} = {}", instruction.as_ref()));
        name
    }

    fn start(&mut self, block: &str) {
        writeln!(self.text, "{}:", &block[1..]).unwrap();
        self.block = block.to_owned();
    }

    fn leave_if(&mut self, condition: &str) {
        let next = self.fresh();
        self.line(format!("br i1 {condition}, label %exit, label {next}"));
        self.start(&next);
    }

    /// `op`, after whatever keeps it defined in 64 bits. Nothing keeps it defined in 32.
    fn binary(&mut self, op: &str, a: &str, b: &str) -> String {
        let mut b = b.to_owned();
        if matches!(op, "shl" | "lshr" | "ashr") {
            b = match b.parse::<i64>() {
                Ok(amount) => (amount & 63).to_string(),
                Err(_) => self.value(format!("and i64 {b}, 63")),
            };
        }
        if op.ends_with("div") || op.ends_with("rem") {
            let is_zero = self.value(format!("icmp eq i64 {b}, 0"));
            b = self.value(format!("select i1 {is_zero}, i64 1, i64 {b}"));
        }
        if matches!(op, "sdiv" | "srem") {
            let is_lowest = self.value(format!("icmp eq i64 {a}, {}", i64::MIN));
            self.leave_if(&is_lowest);
        }
        self.value(format!("{op} i64 {a}, {b}"))
    }

    /// `op` with its flag, and whether that makes it poison.
    fn flagged(&mut self, op: &str, a: &str, b: &str) -> (String, String) {
        let b = if op == "lshr exact" { "1" } else { b };
        let is_poison = if let Some((name, flag)) = op.split_once(" n") {
            let sign = &flag[..1];
            let pair = self.value(format!("call {{i64, i1}} @llvm.{sign}{name}.with.overflow.i64(i64 {a}, i64 {b})"));
            self.value(format!("extractvalue {{i64, i1}} {pair}, 1"))
        } else {
            let common = self.value(format!("and i64 {a}, {b}"));
            self.value(format!("icmp ne i64 {common}, 0"))
        };
        (self.value(format!("{op} i64 {a}, {b}")), is_poison)
    }

    fn statement(&mut self, kind: Kind, [a, b, c]: [String; 3]) -> String {
        match kind {
            Kind::Binary(op) => self.binary(op, &a, &b),
            Kind::Flagged(op, name) => {
                let (result, is_poison) = self.flagged(op, &a, &b);
                let extreme = self.statement(Kind::Extreme(name), [result, c, String::new()]);
                self.value(format!("select i1 {is_poison}, i64 {a}, i64 {extreme}"))
            }
            Kind::Extreme(name) => self.value(format!("call i64 @llvm.{name}.i64(i64 {a}, i64 {b})")),
            Kind::Select(test) => {
                let holds = self.value(format!("icmp {test} i64 {a}, {b}"));
                self.value(format!("select i1 {holds}, i64 {a}, i64 {c}"))
            }
            Kind::Diamond(test, op) => {
                let (above, side, join) = (self.block.clone(), self.fresh(), self.fresh());
                let holds = self.value(format!("icmp {test} i64 {a}, {b}"));
                self.line(format!("br i1 {holds}, label {side}, label {join}"));
                self.start(&side);
                let (result, side) = (self.binary(op, &a, &c), self.block.clone());
                self.line(format!("br label {join}"));
                self.start(&join);
                self.value(format!("phi i64 [ {result}, {side} ], [ {a}, {above} ]"))
            }
            Kind::Loop(op) => self.repeat(op, &a, &b, &c),
            Kind::Cast(bits, back) => {
                let low = self.value(format!("trunc i64 {a} to i{bits}"));
                self.value(format!("{back} i{bits} {low} to i64"))
            }
        }
    }

    fn repeat(&mut self, op: &str, first: &str, start: &str, rounds: &str) -> String {
        let [header, latch, done, next, carried] = [(); 5].map(|()| self.fresh());
        let rounds = self.value(format!("and i64 {rounds}, 7"));
        let last = self.value(format!("add i64 {start}, {rounds}"));
        let above = self.block.clone();
        self.line(format!("br label {header}"));
        self.start(&header);
        let counter = self.value(format!("phi i64 [ {start}, {above} ], [ {next}, {latch} ]"));
        let total = self.value(format!("phi i64 [ {first}, {above} ], [ {carried}, {latch} ]"));
        let result = self.binary(op, &total, &counter);
        self.line(format!("br label {latch}"));
        self.start(&latch);
        self.line(format!("{carried} = add i64 {result}, 1"));
        self.line(format!("{next} = add i64 {counter}, 1"));
        let is_last = self.value(format!("icmp eq i64 {counter}, {last}"));
        self.line(format!("br i1 {is_last}, label {done}, label {header}"));
        self.start(&done);
        carried
    }

    /// The value that stands for a parameter, after the code that proves its range.
    fn admit(&mut self, name: String, Input { low, high, proof }: Input) -> String {
        match proof {
            Proof::Assume => {
                for test in [format!("icmp sge i64 {name}, {low}"), format!("icmp sle i64 {name}, {high}")] {
                    let holds = self.value(test);
                    self.line(format!("call void @llvm.assume(i1 {holds})"));
                }
            }
            Proof::Branch => {
                for test in [format!("icmp slt i64 {name}, {low}"), format!("icmp sgt i64 {name}, {high}")] {
                    let is_outside = self.value(test);
                    self.leave_if(&is_outside);
                }
            }
            Proof::Extension(back) => {
                return self.statement(Kind::Cast(32, back), [name, String::new(), String::new()]);
            }
            Proof::Attribute | Proof::None => {}
        }
        name
    }
}

impl Program {
    /// How many i64 the function may store through `%out`.
    pub fn outputs(&self) -> usize {
        self.statements.len()
    }

    /// The function's text. With `as_indices`, each result passes through an address on its way out.
    pub fn ir(&self, as_indices: bool) -> String {
        let mut body = Body::default();
        body.start("%entry");
        let (mut parameters, mut values) = (String::new(), Vec::new());
        for (index, &input) in self.inputs.iter().enumerate() {
            let (low, end) = (input.low, input.high.wrapping_add(1));
            let has_attribute = matches!(input.proof, Proof::Attribute) && low != end;
            let range = if has_attribute { format!(" range(i64 {low}, {end})") } else { String::new() };
            write!(parameters, ", i64 noundef{range} %in{index}").unwrap();
            values.push(body.admit(format!("%in{index}"), input));
        }
        for (index, statement) in self.statements.iter().enumerate() {
            let operands = statement.operands.map(|operand| match operand {
                Operand::Constant(number) => number.to_string(),
                Operand::Earlier(which) => which.get(&values).clone(),
                Operand::Latest => values[values.len() - 1].clone(),
            });
            let result = body.statement(statement.kind, operands);
            if statement.is_stored || index + 1 == self.outputs() {
                let at = body.value(format!("getelementptr i64, ptr %out, i64 {index}"));
                let stored = match as_indices {
                    true => format!("ptr {}", body.value(format!("getelementptr i8, ptr null, i64 {result}"))),
                    false => format!("i64 {result}"),
                };
                body.line(format!("store {stored}, ptr {at}"));
            }
            values.push(result);
        }
        body.line("br label %exit\nexit:\n  ret void");
        format!("target triple = \"nvptx64-nvidia-cuda\"\ndefine void @f(ptr %out{parameters}) {{\n{}}}\n", body.text)
    }

    /// Arguments that keep the program's promises: every mix of each range's ends, 0, -1 and the 32-bit limits.
    pub fn arguments(&self) -> Vec<[i64; INPUTS]> {
        let mut all = vec![[0; INPUTS]];
        for (index, &Input { low, high, proof }) in self.inputs.iter().enumerate() {
            let is_promised = matches!(proof, Proof::Attribute | Proof::Assume);
            let mut choices = vec![low, high, low.midpoint(high), 0, -1, i32::MIN.into(), i32::MAX.into(), 1 << 32];
            choices.retain(|choice| !is_promised || (low..=high).contains(choice));
            choices.sort_unstable();
            choices.dedup();
            let with = |mut arguments: [i64; INPUTS], choice| {
                arguments[index] = choice;
                arguments
            };
            all = all.iter().flat_map(|&some| choices.iter().map(move |&choice| with(some, choice))).collect();
        }
        all
    }
}
