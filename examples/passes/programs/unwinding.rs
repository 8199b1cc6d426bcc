//! Panics through destructors, `async` functions, enums, trait objects and collections.

use std::collections::BTreeMap;
use std::future::Future;
use std::hint::black_box;
use std::panic;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, Waker};

struct Noisy(Arc<AtomicUsize>, usize);

impl Drop for Noisy {
    fn drop(&mut self) {
        print!("~{} ", self.0.fetch_add(self.1, Ordering::AcqRel));
    }
}

#[derive(Debug)]
enum Term {
    Number(i128),
    Real(f64),
    Sum(Vec<Term>),
    Quotient(Box<Term>, Box<Term>),
}

fn evaluate(term: &Term) -> i128 {
    match term {
        Term::Number(number) => *number,
        Term::Real(real) => *real as i128,
        Term::Sum(terms) => terms.iter().map(evaluate).sum(),
        Term::Quotient(above, below) => evaluate(above) / evaluate(below),
    }
}

struct Pause(usize);

impl Future for Pause {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        let Some(left) = self.0.checked_sub(1) else { return Poll::Ready(()) };
        self.0 = left;
        Poll::Pending
    }
}

async fn add_slowly(counter: Arc<AtomicUsize>, count: usize) -> usize {
    let table = [3, 1, 4, 1, 5, 9];
    let mut sum = 0;
    for index in 0..count {
        let _guard = Noisy(counter.clone(), index);
        Pause(index % 3).await;
        sum += table[index] * index * 7;
    }
    sum
}

fn block_on(future: impl Future<Output = usize>) -> (usize, u32) {
    let (mut future, mut polls) = (pin!(future), 0);
    loop {
        polls += 1;
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return (result, polls);
        }
    }
}

fn main() {
    panic::set_hook(Box::new(|info| print!("[line {:?}] ", info.location().map(|it| it.line()))));
    let counter = Arc::new(AtomicUsize::new(0));
    let mut seen = BTreeMap::new();
    for n in 0..black_box(9_usize) {
        let above = Term::Sum(vec![Term::Number(1 << (70 + n)), Term::Real(n as f64 * 2.5)]);
        let term = Term::Quotient(Box::new(above), Box::new(Term::Number(n as i128 % 4)));
        let jobs: [&(dyn Fn() -> String + panic::RefUnwindSafe); 2] =
            [&|| format!("{term:?} = {}", evaluate(&term)), &|| {
                format!("{:?}", block_on(add_slowly(counter.clone(), n)))
            }];
        for job in jobs {
            let text = panic::catch_unwind(job).unwrap_or_else(|_| "panicked".to_owned());
            println!("{text}");
            for letter in text.bytes() {
                *seen.entry(letter).or_insert(0_u32) += 1;
            }
        }
    }
    println!("{seen:?}");
}
