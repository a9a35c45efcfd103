//! The SSIS expression language: what an expression refers to, and its value where that is known before a run.

mod evaluate;

use lineal_model::Role;

pub use evaluate::{Constant, evaluate};

/// Chains of operators are flat, so only brackets, casts and conditions count towards this.
const DEPTH_LIMIT: usize = 100;

/// Binary operators from the loosest to the tightest. Within a level the longer spelling comes first.
const OPERATORS: &[&[&str]] =
    &[&["||"], &["&&"], &["|"], &["^"], &["&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

#[derive(Debug)]
pub enum Expr<'a> {
    Constant(Constant),
    /// `User::x`, `$Project::x` or a bare `x`.
    Variable(&'a str),
    /// A column by its lineage id.
    Column(&'a str),
    /// A column by its name, as people type it.
    Named(&'a str),
    Unary(char, Box<Expr<'a>>),
    /// Operands of one level of precedence, applied from the left.
    Chain(Box<Expr<'a>>, Vec<(&'static str, Expr<'a>)>),
    /// The condition and both results.
    Choice(Box<[Expr<'a>; 3]>),
    /// The type, such as `DT_WSTR`, and its first argument.
    Cast(&'a str, Option<usize>, Box<Expr<'a>>),
    Call(&'a str, Vec<Expr<'a>>),
}

impl<'a> Expr<'a> {
    /// `None` if the text is not one whole expression.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut parser = Parser { rest: text, depth: 0 };
        parser.expression().filter(|_| parser.rest.trim().is_empty())
    }

    /// Calls `visit` with each variable and column in it, and the way that its value is used.
    pub fn references(&self, role: Role, visit: &mut dyn FnMut(&Expr<'a>, Role)) {
        let changed = role.max(Role::Transformation);
        match self {
            Expr::Constant(_) => {}
            Expr::Variable(_) | Expr::Column(_) | Expr::Named(_) => visit(self, role),
            Expr::Unary(_, operand) | Expr::Cast(_, _, operand) => operand.references(changed, visit),
            Expr::Chain(first, rest) => {
                first.references(changed, visit);
                rest.iter().for_each(|(_, operand)| operand.references(changed, visit));
            }
            Expr::Choice(parts) => {
                parts[0].references(Role::Condition, visit);
                parts[1..].iter().for_each(|result| result.references(changed, visit));
            }
            Expr::Call(_, arguments) => arguments.iter().for_each(|argument| argument.references(changed, visit)),
        }
    }

    /// Whether it gives a column's whole value, in another type or letter case at most.
    pub fn only_converts(&self) -> bool {
        match self {
            Expr::Column(_) | Expr::Named(_) => true,
            Expr::Cast(_, _, operand) => operand.only_converts(),
            Expr::Call(name, arguments) => {
                ["upper", "lower"].iter().any(|own| name.eq_ignore_ascii_case(own))
                    && arguments.iter().all(Expr::only_converts)
            }
            _ => false,
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Option<()> {
        self.eat(sign).then_some(())
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        Some(taken).filter(|taken| !taken.is_empty())
    }

    /// A word, or any text in square brackets.
    fn name(&mut self) -> Option<&'a str> {
        if !self.eat("[") {
            return self.take_while(|next| next.is_alphanumeric() || matches!(next, '_' | '$' | '#' | '@'));
        }
        let (name, rest) = self.rest.split_once(']')?;
        self.rest = rest;
        Some(name)
    }

    fn nested(&mut self, read: fn(&mut Self) -> Option<Expr<'a>>) -> Option<Expr<'a>> {
        self.depth += 1;
        let read = (self.depth < DEPTH_LIMIT).then(|| stacker::maybe_grow(64 << 10, 1 << 20, || read(self)));
        self.depth -= 1;
        read?
    }

    fn expression(&mut self) -> Option<Expr<'a>> {
        self.nested(|parser| {
            let condition = parser.chain(0)?;
            if !parser.eat("?") {
                return Some(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Some(Expr::Choice(Box::new([condition, then, parser.expression()?])))
        })
    }

    fn chain(&mut self, level: usize) -> Option<Expr<'a>> {
        let Some(signs) = OPERATORS.get(level) else { return self.operand() };
        let (first, mut rest) = (self.chain(level + 1)?, Vec::new());
        loop {
            let ahead = self.rest.trim_start();
            let doubled = |sign: &str| matches!(sign, "|" | "&") && ahead[1..].starts_with(sign);
            let Some(&sign) = signs.iter().find(|&&sign| ahead.starts_with(sign) && !doubled(sign)) else { break };
            self.eat(sign);
            rest.push((sign, self.chain(level + 1)?));
        }
        Some(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Option<Expr<'a>> {
        self.rest = self.rest.trim_start();
        let first = self.rest.chars().next()?;
        if first.is_ascii_digit() || first == '.' {
            return self.number();
        }
        if !"-+!~(\"@#".contains(first) {
            return self.word();
        }
        self.rest = &self.rest[1..];
        match first {
            '(' => self.bracketed(),
            '"' => self.text(),
            '@' => self.name().map(Expr::Variable),
            '#' if self.eat("{") => self.lineage_path(),
            '#' => self.take_while(|next| next.is_ascii_digit()).map(Expr::Column),
            sign => Some(Expr::Unary(sign, Box::new(self.nested(Self::operand)?))),
        }
    }

    /// A path ends with its column's `]`, and the names in it may hold braces.
    fn lineage_path(&mut self) -> Option<Expr<'a>> {
        let end = self.rest.find("]}").map(|at| at + 1).filter(|&end| !self.rest[..end].contains("#{"));
        let (path, rest) = self.rest.split_at(end.or_else(|| self.rest.find('}'))?);
        self.rest = &rest[1..];
        Some(Expr::Column(path))
    }

    fn bracketed(&mut self) -> Option<Expr<'a>> {
        let start = self.rest;
        let is_type = |name: &&str| name.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("DT_"));
        if let Some(name) = self.name().filter(is_type) {
            let (arguments, rest) = self.rest.split_once(')')?;
            let mut arguments = arguments.split(',').map(str::trim);
            if arguments.next() == Some("") {
                self.rest = rest;
                let length = arguments.next().and_then(|length| length.parse().ok());
                return Some(Expr::Cast(name, length, Box::new(self.nested(Self::operand)?)));
            }
        }
        self.rest = start;
        self.expression().filter(|_| self.eat(")"))
    }

    fn word(&mut self) -> Option<Expr<'a>> {
        let mut name = self.name()?;
        while self.eat(".") {
            name = self.name()?;
        }
        if !self.eat("(") {
            return Some(match name.to_ascii_lowercase().parse() {
                Ok(truth) => Expr::Constant(Constant::Truth(truth)),
                Err(_) => Expr::Named(name),
            });
        }
        if name.eq_ignore_ascii_case("null") {
            self.rest = self.rest.split_once(')')?.1;
            return Some(Expr::Constant(Constant::Null));
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Some(Expr::Call(name, arguments))
    }

    fn number(&mut self) -> Option<Expr<'a>> {
        let is_part = |next: char| next.is_ascii_alphanumeric() || next == '.';
        let mut digits = self.take_while(is_part)?.to_ascii_lowercase();
        let number = match digits.strip_prefix("0x") {
            Some(hex) => Constant::Integer(i64::from_str_radix(hex.trim_end_matches(['l', 'u']), 16).ok()?),
            None => {
                if digits.ends_with('e') {
                    digits.push(if self.eat("-") { '-' } else { self.expect("+").map(|()| '+')? });
                    digits.push_str(self.take_while(is_part)?);
                }
                let digits = digits.trim_end_matches(['l', 'u', 'f', 'L', 'F']);
                digits.parse().map(Constant::Integer).or_else(|_| digits.parse().map(Constant::Real)).ok()?
            }
        };
        Some(Expr::Constant(number))
    }

    fn text(&mut self) -> Option<Expr<'a>> {
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        loop {
            text.push(match characters.next()? {
                '"' => break,
                '\\' => match characters.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'x' => {
                        let digits: String = characters.by_ref().take(4).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    other => other,
                },
                other => other,
            });
        }
        self.rest = characters.as_str();
        Some(Expr::Constant(Constant::Text(text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Option<String> {
        let mut variable = |name: &str| (name == "User::Path").then(|| Constant::Text(r"C:\in\a_2.csv".into()));
        evaluate(&Expr::parse(text)?, &mut variable).map(|value| value.to_string())
    }

    #[test]
    fn constants_are_worked_out() {
        let cases = [
            ("1 + 2 * 3 - 7 / 2 % 2", "6"),
            (r#""a\\b" + "\"" + "\x0041""#, r#"a\b"A"#),
            (r#"RIGHT("0" + (DT_STR, 2, 1252)(3 + 4), 2)"#, "07"),
            (r#"1 < 2 && !("a" == "b") || FALSE ? "yes" : "no""#, "yes"),
            (r#"TOKEN(@[User::Path], "\\", TOKENCOUNT(@[User::Path], "\\"))"#, "a_2.csv"),
            (r#"SUBSTRING(@[User::Path], FINDSTRING(@[User::Path], "\\", 2) + 1, 3)"#, "a_2"),
            (r#"[UPPER](REPLACE(TRIM(" a-b "), "-", "_"))"#, "A_B"),
            (r#"REPLACENULL(NULL(DT_WSTR, 5), "none")"#, "none"),
            (r#"(DT_I4)"12" + (6 & 3) + 0x10 + (DT_I4)1.5E+1"#, "45"),
            (r#"TRUE ? "known" : (DT_WSTR, 9)GETDATE()"#, "known"),
        ];
        for (text, expected) in cases {
            assert_eq!(value(text).as_deref(), Some(expected), "{text}");
        }
        for unknown in ["YEAR(GETDATE())", "@[User::Other]", "1 / 0", "1 +", r#"REPLICATE("ab", 999999999)"#] {
            assert_eq!(value(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn any_text_is_read_or_refused() {
        let pieces = r#"( ) (DT_WSTR,3) " "é" \ ? : , + - * / % & | == 0 9223372036854775807 1e @[User::Path] #1 #{ ]} [
            SUBSTRING( LEFT( RIGHT( TOKEN( FINDSTRING( REPLICATE( REPLACE( ABS( NULL( é"#;
        let (pieces, mut random): (Vec<_>, _) = (pieces.split_whitespace().collect(), fastrand::Rng::with_seed(5));
        let mut known = 0;
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            known += usize::from(value(&text).is_some());
        }
        assert!(known > 100);
        assert_eq!(value(&"(".repeat(100_000)), None);
        assert_eq!(value(&format!("0{}", "+1".repeat(50_000))).as_deref(), Some("50000"));
    }
}
