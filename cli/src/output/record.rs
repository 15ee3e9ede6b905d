//! The type of one result, and how its bytes are laid out on their way to the output.

use crate::dtype::Dtype;

#[derive(Clone, Debug)]
pub enum Record {
    Plain(Dtype),
    /// Named values, packed one after another.
    Fields(Vec<Member>),
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: &'static str,
    pub dtype: Dtype,
    /// Whether a byte follows the value, which is 1 if this result has no such value.
    pub is_optional: bool,
}

impl Record {
    pub fn size(&self) -> usize {
        match self {
            Self::Plain(dtype) => dtype.size(),
            Self::Fields(members) => members.iter().map(Member::size).sum(),
        }
    }
}

impl Member {
    fn size(&self) -> usize {
        self.dtype.size() + usize::from(self.is_optional)
    }
}

/// The members that one result has, each with its value's bytes.
pub fn present<'a>(members: &'a [Member], mut record: &'a [u8]) -> impl Iterator<Item = (&'a Member, &'a [u8])> {
    members.iter().filter_map(move |member| {
        let bytes;
        (bytes, record) = record.split_at(member.size());
        let (value, is_absent) = bytes.split_at(member.dtype.size());
        (is_absent != [1]).then_some((member, value))
    })
}
