//! Describing the functions and variables of the module.

use super::description::{Description, Naming};
use crate::changes::Changes;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ffi::Str;
use crate::ir::{Function, Global, GlobalKind, Node, Opcode, debug};

unsafe extern "C" {
    fn ink_describe_function<'ir>(
        function: Function<'ir>,
        unit: debug::CompileUnit<'ir>,
        naming: &Naming<'_, 'ir>,
    ) -> debug::Subprogram<'ir>;
    fn ink_describe_global<'ir>(variable: Global<'ir>, naming: &Naming<'_, 'ir>) -> Node<'ir>;
    fn ink_growing_globals(unit: debug::CompileUnit<'_>) -> Node<'_>;
    fn ink_grow_list<'ir>(list: Node<'ir>, entry: Node<'ir>);
}

/// Empty if the name says it all.
fn linkage_name(global: Global<'_>, description: &Description<'_>) -> Vec<u8> {
    Some(global.name_bytes()).filter(|symbol| symbol != description.name.as_bytes()).unwrap_or_default()
}

impl<'ir> Editor<'ir> {
    fn unit_for(&self, description: &Description<'ir>) -> Option<debug::CompileUnit<'ir>> {
        // Only a unit that the module lists may have definitions.
        let units = self.module.compile_units();
        let listed = description.unit.filter(|unit| units.as_slice().contains(unit));
        listed.or_else(|| units.clone().find(|unit| unit.is_emitted())).or(units.as_slice().first().copied())
    }

    /// Gives a function that has no subprogram one, so that a debugger knows it. `None` without debug information.
    ///
    /// Its code so far gets the description's line, in place of any locations and records. What is built in it
    /// later inherits that, as ever. Calls of it get a location if they have none.
    pub fn describe_function(
        &mut self,
        function: Function<'ir>,
        description: &Description<'ir>,
    ) -> Result<Option<debug::Subprogram<'ir>>> {
        let action = || format!("describe `{}`", function.name());
        self.require_module_pass(action)?;
        self.require_live(function)?;
        if function.is_declaration() {
            return refuse(action(), "it is only declared");
        }
        if function.metadata("dbg").is_some() {
            return refuse(action(), "it has a subprogram");
        }
        if let Some(ty) = description.ty.filter(|ty| ty.kind() != debug::TypeKind::Function) {
            return refuse(action(), format!("`{ty}` is no function type"));
        }
        let Some(unit) = self.unit_for(description) else { return Ok(None) };
        let ty = match unit.describes_variables() {
            true => description.ty.or_else(|| debug::Type::of(self.module, function.signature())),
            false => None,
        };
        let (symbol, scope) = (linkage_name(*function, description), unit.file().map_or(*unit, debug::Scope::from));
        let naming = Naming {
            linkage_name: Str::new(&symbol),
            ty: ty.or_else(|| Some(debug::Type::function(self.module, None, &[]))),
            is_local: function.is_local(),
            ..description.naming(scope)
        };
        self.record(Changes::INSTRUCTIONS | Changes::ANNOTATIONS | Changes::METADATA);
        // SAFETY: the function is live, and the type a function's. Only debug records are freed.
        let subprogram = unsafe { ink_describe_function(function, unit, &naming) };
        let location = subprogram.location(naming.line, 0);
        for instruction in function.instructions().filter(|it| !matches!(it.opcode(), Opcode::Alloca | Opcode::Phi)) {
            self.set_debug_location(instruction, Some(location))?;
        }
        for call in function.call_sites().filter(|call| call.debug_location().is_none()) {
            self.set_debug_location(call, None)?;
        }
        self.changed_properties(function);
        Ok(Some(subprogram))
    }

    /// Lets a debugger show a global variable. `None` if the module's debug information has no variables.
    pub fn describe_global(
        &mut self,
        variable: Global<'ir>,
        description: &Description<'ir>,
    ) -> Result<Option<debug::GlobalVariable<'ir>>> {
        let action = || format!("describe `{}`", variable.name());
        self.require_live(variable)?;
        if variable.kind() != GlobalKind::Variable {
            return refuse(action(), "it is no variable");
        }
        let Some(ty) = description.ty.or_else(|| debug::Type::of(self.module, variable.value_type())) else {
            return refuse(action(), "it has no fixed size, so the description needs a type");
        };
        let Some(unit) = self.unit_for(description).filter(|unit| unit.describes_variables()) else { return Ok(None) };
        let symbol = linkage_name(variable, description);
        let naming = Naming {
            linkage_name: Str::new(&symbol),
            ty: Some(ty),
            is_local: variable.is_local(),
            ..description.naming(*unit)
        };
        self.record(Changes::ANNOTATIONS);
        // SAFETY: the global is a live variable, and the list is one that was made to grow.
        unsafe {
            let list = *self.growing_globals.entry(unit).or_insert_with(|| ink_growing_globals(unit));
            ink_grow_list(list, ink_describe_global(variable, &naming));
        }
        Ok(variable.debug_globals().next_back().map(|(described, _)| described))
    }
}
