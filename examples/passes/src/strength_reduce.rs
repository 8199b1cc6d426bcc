//! Turns a multiplication by an induction variable into an addition.
//!
//! If scalar evolution shows a product to be `start + step * iteration`, a phi holds it instead, and each iteration adds
//! `step`. The addition has no `nsw` or `nuw`: it also runs in iterations that skip the product, and once past the
//! last, where the product's flags promise nothing. As it wraps just as the product does, the value is the same.

use std::collections::HashMap;

use inkpass::analysis::{Dominators, Loops, Recurrence, ScalarEvolution};
use inkpass::edit::Editor;
use inkpass::ir::{Block, Instruction, Opcode, Value};
use inkpass::{FunctionCx, Registry, Result};

pub fn register(registry: &mut Registry) -> Result<()> {
    registry.function_pass("strength-reduce", "Turn products in loops into sums", |_| Ok(strength_reduce))
}

/// A new phi, and the products that it replaces.
struct Sum<'ir> {
    header: Block<'ir>,
    latches: Vec<Block<'ir>>,
    products: Vec<Instruction<'ir>>,
}

fn strength_reduce(f: &mut FunctionCx) -> Result<()> {
    let (evolution, loops) = (f.analysis::<ScalarEvolution>(), f.analysis::<Loops>());
    let (mut sums, mut requests) = (Vec::new(), Vec::new());
    let mut indices = HashMap::<Recurrence, usize>::new();
    for product in f.function().instructions().filter(|it| it.opcode() == Opcode::Mul) {
        let Some(scev) = evolution.of(product) else { continue };
        let Some(recurrence @ Recurrence { start, step, header, .. }) = scev.as_recurrence() else { continue };
        let Some(within) = loops.with_header(*header).filter(|it| it.contains(product.block())) else { continue };
        // This is the preheader if there is one, and in any case runs before the loop.
        let Some(before) = f.analysis::<Dominators>().parent(*header).and_then(Block::terminator) else { continue };
        if !recurrence.is_affine() || !evolution.can_expand(start, before) || !evolution.can_expand(step, before) {
            continue;
        }
        // A `catchswitch` leaves no room for the addition.
        if header.terminator().is_some_and(|last| last.opcode() == Opcode::CatchSwitch) {
            continue;
        }
        let index = *indices.entry(recurrence.clone()).or_insert_with(|| {
            requests.extend([(start.clone(), before), (step.clone(), before)]);
            sums.push(Sum { header: *header, latches: within.latches(), products: Vec::new() });
            sums.len() - 1
        });
        sums[index].products.push(product);
    }

    let values = f.edit().expand_all(&requests)?;
    // An inner loop's start may be an outer loop's product, so no product goes until all the phis are there.
    let mut phis = Vec::new();
    for (sum, pair) in sums.iter().zip(values.chunks(2)) {
        phis.push(add_running_sum(f.edit(), sum, pair[0], pair[1])?);
    }
    for (sum, phi) in sums.iter().zip(phis) {
        for &product in &sum.products {
            f.edit().replace(product, phi)?;
        }
        f.count("multiplications reduced", sum.products.len());
    }
    Ok(())
}

fn add_running_sum<'ir>(
    editor: &mut Editor<'ir>,
    sum: &Sum<'ir>,
    start: Value<'ir>,
    step: Value<'ir>,
) -> Result<Instruction<'ir>> {
    let incoming: Vec<_> = sum.header.predecessors().map(|from| (start, from)).collect();
    let phi = editor.add_phi(sum.header, start.ty(), &incoming)?;
    let mut builder = editor.after(phi)?;
    builder.locate_as(sum.products[0])?;
    let next = builder.binary(Opcode::Add, phi.into(), step)?;
    for (index, (_, from)) in phi.incoming().enumerate() {
        if sum.latches.contains(&from) {
            editor.set_operand(phi, index, next)?;
        }
    }
    Ok(phi)
}
