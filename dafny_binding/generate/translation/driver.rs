// Calls a program once: `driver QUESTION ANSWER`. Values travel as `wire.py` says, and rustc picks the reader of each
// argument from the signature of what is called. `call`, and the readers of datatypes, are appended for each program.
#![allow(warnings)]

use dafny_runtime::{
    dafny_int_to_bigint, dafny_runtime_conversions, rd, BigInt, BigRational, DafnyChar, DafnyInt, DafnyType,
    DafnyTypeEq, Map, Multiset, Object, Sequence, Set,
};
use std::rc::Rc;

const HALTED: i32 = 3;
// Only the pages that are used count against the limit on memory.
const STACK_BYTES: usize = 1 << 30;

type Question<'a> = std::str::SplitAsciiWhitespace<'a>;
type Answer = Vec<String>;

trait Wire: Sized {
    fn read(question: &mut Question) -> Self;
    fn write(&self, answer: &mut Answer);
}

fn read<T: Wire>(question: &mut Question) -> T {
    T::read(question)
}

fn read_items<T: Wire>(question: &mut Question) -> Vec<T> {
    let size: usize = read(question);
    (0..size).map(|_| read(question)).collect()
}

fn write_items<T: Wire>(items: Vec<T>, answer: &mut Answer) {
    Wire::write(&items.len(), answer);
    for item in &items {
        Wire::write(item, answer);
    }
}

macro_rules! wire {
    ([$($generics:tt)*] $type:ty, |$question:ident| $read:expr, |$value:ident, $answer:ident| $write:expr) => {
        impl<$($generics)*> Wire for $type {
            fn read($question: &mut Question) -> Self {
                $read
            }
            fn write(&self, $answer: &mut Answer) {
                let $value = self;
                $write
            }
        }
    };
}

macro_rules! native_integers {
    ($($type:ty)*) => {$(
        wire!([] $type,
            |question| <$type>::from_str_radix(question.next().unwrap(), 16).expect("a test's number does not fit its type"),
            |value, answer| Wire::write(&BigInt::from(*value), answer));
    )*};
}

macro_rules! tuples {
    () => {
        wire!([] (), |question| (), |value, answer| ());
    };
    ($first:ident $($rest:ident)*) => {
        wire!([$first: Wire, $($rest: Wire),*] ($first, $($rest),*),
            |question| (read::<$first>(question), $(read::<$rest>(question)),*),
            |value, answer| {
                let ($first, $($rest),*) = value;
                Wire::write($first, answer);
                $(Wire::write($rest, answer);)*
            });
        tuples!($($rest)*);
    };
}

native_integers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 usize);
tuples!(A B C D E F G H I J K L);
wire!([] BigInt,
    |question| BigInt::parse_bytes(question.next().unwrap().as_bytes(), 16).unwrap(),
    |value, answer| answer.push(value.to_str_radix(16)));
wire!([] DafnyInt,
    |question| DafnyInt::new(read(question)),
    |value, answer| Wire::write(&dafny_int_to_bigint(value), answer));
wire!([] bool,
    |question| read::<u8>(question) == 1,
    |value, answer| Wire::write(&(*value as u8), answer));
wire!([] DafnyChar,
    |question| DafnyChar(char::from_u32(read(question)).unwrap()),
    |value, answer| Wire::write(&(value.0 as u32), answer));
wire!([] BigRational,
    |question| BigRational::new(read(question), read(question)),
    |value, answer| Wire::write(&(value.numer().clone(), value.denom().clone()), answer));
wire!([T: Wire + DafnyType] Sequence<T>,
    |question| Sequence::from_array_owned(read_items(question)),
    |value, answer| write_items(value.iter().collect(), answer));
wire!([T: Wire + DafnyTypeEq] Set<T>,
    |question| Set::from_array(&read_items(question)),
    |value, answer| write_items(value.iter().cloned().collect(), answer));
wire!([T: Wire + DafnyTypeEq] Multiset<T>,
    |question| Multiset::from_array(&read_items(question)),
    |value, answer| write_items(value.iter().collect(), answer));
wire!([K: Wire + DafnyTypeEq, V: Wire + DafnyTypeEq] Map<K, V>,
    |question| Map::from_array(&read_items(question)),
    |value, answer| write_items(value.iter().map(|key| (key.clone(), value.get(&key))).collect(), answer));
wire!([T: Wire + Clone] Object<[T]>,
    |question| dafny_runtime_conversions::object::vec_to_dafny_array(read_items(question)),
    |value, answer| write_items(rd!(value).to_vec(), answer));
wire!([T: Wire] Rc<T>,
    |question| Rc::new(read(question)),
    |value, answer| Wire::write(&**value, answer));
wire!([T: Wire + 'static] &'static T,
    |question| Box::leak(Box::new(read(question))),
    |value, answer| Wire::write(&**value, answer));

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        // This is all that is left of a failed `expect`.
        if panic.payload().downcast_ref::<&str>() == Some(&"Halt") {
            std::process::exit(HALTED);
        }
        eprintln!("{panic}");
        std::process::exit(1);
    }));
    let work = || {
        let paths: Vec<_> = std::env::args_os().collect();
        let question = std::fs::read_to_string(&paths[1]).unwrap();
        let mut answer = Answer::new();
        call(&mut question.split_ascii_whitespace(), &mut answer);
        std::fs::write(&paths[2], answer.join(" ")).unwrap();
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
}
