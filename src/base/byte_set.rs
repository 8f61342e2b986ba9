//! A set of bytes as a table, which is quicker for short texts than a chain of comparisons.

pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(bytes: &[u8]) -> Self {
        let (mut table, mut index) = ([false; 256], 0);
        while index < bytes.len() {
            table[bytes[index] as usize] = true;
            index += 1;
        }
        Self(table)
    }

    pub const fn with_range(mut self, mut first: u8, last: u8) -> Self {
        while first < last {
            self.0[first as usize] = true;
            first += 1;
        }
        self.0[last as usize] = true;
        self
    }

    pub const fn with_letters_and_digits(self) -> Self {
        self.with_range(b'a', b'z').with_range(b'A', b'Z').with_range(b'0', b'9')
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    #[inline]
    pub fn has_all(&self, text: &str) -> bool {
        text.bytes().all(|byte| self.has(byte))
    }

    /// Where the first byte of the set is.
    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|byte| self.has(*byte))
    }
}
