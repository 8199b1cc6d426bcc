//! Sub-group and work-group collectives, of every type, as calls of the few routines in `builtins/`.

mod combine;
mod copy;
mod exchange;
mod scope;

use super::request::{Recipe, Request, recipe};

pub(super) fn plan<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    combine::plan(request).or_else(|| exchange::plan(request)).or_else(|| copy::plan(request)).or_else(|| vote(request))
}

/// A routine has each of SPIR-V's votes, but compilers differ on the sign of a scope.
fn vote<'ir>(request: &Request<'_, 'ir>) -> Option<Recipe<'ir>> {
    let [symbol] = request.overloads.named(&request.name) else { return None };
    let (symbol, result) =
        (Some(symbol.clone()).filter(|_| request.name.starts_with("__spirv_Group"))?, request.result);
    recipe(move |body, arguments| body.call(&symbol, result, arguments))
}
