//! Reads a file's bytecode, for its constants and for where a function changes a variable of the file.
//!
//! A file is run afresh for each tick, so such a change cannot break a replay. But it would be
//! lost without a word, and a counter at the top of a file is the first thing that people write.
//! Lua shows a function's upvalues only to its `debug` library, which `mlua` gives only to unsafe
//! code. The layout read here is that of Lua 5.4's `ldump.c`, and the opcodes are in `lopcodes.h`.

const HEADER_BYTES: usize = 32;

const GET_UPVALUE: u32 = 9;
const SET_UPVALUE: u32 = 10;
const GET_FIELD_OF_UPVALUE: u32 = 11;
const GET_BY_NAME: u32 = 14;
const SET_FIELD_OF_UPVALUE: u32 = 15;
const SET_BY_VALUE: u32 = 16;
const SET_BY_NAME: u32 = 18;
const JUMP: u32 = 56;
const CALL: u32 = 68;

/// Stands in a list of steps between lines for a line that is given whole.
const WHOLE_LINE: i8 = -128;

/// One compiled function.
struct Prototype {
    code: Vec<u32>,
    /// The line of each instruction.
    lines: Vec<usize>,
    /// The bytes of each constant.
    constants: Vec<Vec<u8>>,
    /// For each upvalue: whether it is a local of the enclosing function, or else which of that
    /// function's upvalues it is.
    upvalues: Vec<(bool, usize)>,
    children: Vec<Prototype>,
}

/// Whose variable an upvalue is.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// The upvalue is the table of globals.
    Globals,
    File,
    Function,
}

/// The first line on which a function in this dump of a file writes to a global or to a local of
/// the file, or straight into a table that one of those holds.
pub(crate) fn first_write(dump: &[u8]) -> Option<usize> {
    let file = Reader(dump.get(HEADER_BYTES..)?).prototype()?;
    // The file's top level may set up anything, but not replace the table of globals, which would
    // outlast its next run.
    let replaces_globals = file.code.iter().position(|op| op & 0x7f == SET_UPVALUE);
    let own = replaces_globals.and_then(|at| file.lines.get(at).copied());
    own.or_else(|| file.in_children(&[Owner::Globals], Owner::File))
}

/// The bytes of every constant in this dump of a file.
pub(crate) fn constants(dump: &[u8]) -> Vec<Vec<u8>> {
    let file = dump.get(HEADER_BYTES..).and_then(|body| Reader(body).prototype());
    let (mut functions, mut constants) = (Vec::from_iter(file), Vec::new());
    while let Some(function) = functions.pop() {
        constants.extend(function.constants);
        functions.extend(function.children);
    }
    constants
}

impl Prototype {
    fn in_children(&self, owners: &[Owner], of_locals: Owner) -> Option<usize> {
        self.children.iter().find_map(|child| {
            let owner = |&(is_local, at): &(bool, usize)| match is_local {
                true => of_locals,
                false => owners.get(at).copied().unwrap_or(Owner::Function),
            };
            let owners: Vec<Owner> = child.upvalues.iter().map(owner).collect();
            child.in_code(&owners).or_else(|| child.in_children(&owners, Owner::Function))
        })
    }

    fn in_code(&self, owners: &[Owner]) -> Option<usize> {
        let is_lasting = |at: usize| owners.get(at).is_some_and(|&owner| owner != Owner::Function);
        // The registers that hold the value of such a variable.
        let mut holding = Vec::new();
        // The register that holds `table.insert`, whose list is in the next one.
        let mut changer = None;
        let at = self.code.iter().position(|op| {
            let (a, b) = ((op >> 7 & 0xff) as usize, (op >> 16 & 0xff) as usize);
            let is_loaded = match op & 0x7f {
                SET_UPVALUE => return is_lasting(b),
                SET_FIELD_OF_UPVALUE => return is_lasting(a),
                SET_BY_VALUE..=SET_BY_NAME => return holding.contains(&a),
                JUMP => return false,
                CALL if changer == Some(a) && holding.contains(&(a + 1)) => return true,
                GET_UPVALUE => is_lasting(b),
                GET_FIELD_OF_UPVALUE => owners.get(b) == Some(&Owner::Globals),
                _ => false,
            };
            // Any other instruction may write to its first register and to those above it.
            holding.retain(|&register| register < a);
            let is_changer = op & 0x7f == GET_BY_NAME
                && self.constants.get((op >> 24) as usize).is_some_and(|name| name == b"insert");
            changer = if is_changer { Some(a) } else { changer.filter(|&register| register < a) };
            holding.extend(is_loaded.then_some(a));
            false
        });
        self.lines.get(at?).copied()
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Seven bits to a byte, the highest first, with the top bit set in the last.
    fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        loop {
            let byte = self.bytes(1)?[0];
            number = number << 7 | usize::from(byte & 0x7f);
            if byte >= 0x80 {
                return Some(number);
            }
        }
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let size = self.number()?;
        self.bytes(size.saturating_sub(1))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn constant(&mut self) -> Option<&'a [u8]> {
        const NUMBER: u8 = 3;
        const TEXT: u8 = 4;
        match self.bytes(1)?[0] & 0x0f {
            NUMBER => self.bytes(8),
            TEXT => self.text(),
            _ => self.bytes(0),
        }
    }

    fn prototype(&mut self) -> Option<Prototype> {
        let (_source, mut line, _last_line) = (self.text()?, self.number()?, self.number()?);
        let _parameters_and_stack = self.bytes(3)?;
        let code = self.list(|it| Some(u32::from_ne_bytes(it.bytes(4)?.try_into().ok()?)))?;
        let constants = self.list(|it| Some(it.constant()?.to_vec()))?;
        let upvalues = self.list(|it| it.bytes(3).map(|bytes| (bytes[0] == 1, bytes[1].into())))?;
        let children = self.list(Self::prototype)?;

        let steps = self.list(|it| Some(it.bytes(1)?[0].cast_signed()))?;
        let mut whole_lines = self.list(|it| it.number().and_then(|_at| it.number()))?.into_iter();
        let lines = steps.into_iter().map(|step| {
            line = match step {
                WHOLE_LINE => whole_lines.next()?,
                _ => line.checked_add_signed(step.into())?,
            };
            Some(line)
        });
        let lines = lines.collect::<Option<_>>()?;
        let _locals = self.list(|it| Some((it.text()?, it.number()?, it.number()?)))?;
        let _upvalue_names = self.list(Self::text)?;
        Some(Prototype { code, lines, constants, upvalues, children })
    }
}
