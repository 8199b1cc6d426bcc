//! Describing local variables, and saying what they hold.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::description::{Description, Naming};
use crate::changes::Changes;
use crate::edit::builder::Builder;
use crate::edit::editor::Editor;
use crate::edit_error::{Result, refuse};
use crate::ir::debug::{self, Expression, LocalVariable, Location, Record};
use crate::ir::{Function, Instruction, Module, Opcode, Type, Value};

unsafe extern "C" {
    fn ink_new_local_variable<'ir>(naming: &Naming<'_, 'ir>, parameter_number: u32) -> LocalVariable<'ir>;
    fn ink_add_label_record<'ir>(
        before: Instruction<'ir>,
        ahead_of_records: bool,
        naming: &Naming<'_, 'ir>,
        at: Location<'ir>,
    ) -> debug::Label<'ir>;
    fn ink_add_variable_record<'ir>(
        before: Instruction<'ir>,
        ahead_of_records: bool,
        is_declare: bool,
        variable: LocalVariable<'ir>,
        values: *const Value<'ir>,
        count: usize,
        as_list: bool,
        expression: Expression<'ir>,
        at: Location<'ir>,
    );
    fn ink_erase_record(record: NonNull<c_void>);
    safe fn ink_expression_arity(expression: Expression<'_>, takes_list: &mut bool) -> u64;
}

/// The subprogram of `function`, if variables belong in it.
fn takes_variables<'ir>(module: Module<'ir>, function: Function<'ir>) -> Option<debug::Subprogram<'ir>> {
    // LLVM's `check-debugify` takes each variable's name for an index, and crashes on any other.
    let is_made_up = module.named_metadata("llvm.debugify").is_some();
    function
        .debug_subprogram()
        .filter(|it| !is_made_up && it.unit().is_some_and(debug::CompileUnit::describes_variables))
}

fn type_for<'ir>(
    module: Module<'ir>,
    description: &Description<'ir>,
    held: Option<Type<'ir>>,
) -> Result<debug::Type<'ir>> {
    match description.ty.or_else(|| debug::Type::of(module, held?)) {
        Some(ty) => Ok(ty),
        None => refuse(format!("describe `{}`", description.name), "its size is not known, so it needs a type"),
    }
}

impl<'ir> Builder<'_, 'ir> {
    fn require_describable(&self, value: Value<'ir>) -> Result<()> {
        self.editor.require_live(self.before)?;
        self.editor.require_operand(value, self.before.function())?;
        value.ty().require_sized().map(drop)
    }

    /// Where a new variable or label goes, unless the function has none.
    fn place_for_variables(&self) -> Option<(Location<'ir>, debug::LocalScope<'ir>)> {
        let subprogram = takes_variables(self.module(), self.before.function())?;
        let location = self.debug_location().unwrap_or_else(|| subprogram.location(0, 0));
        Some((location, location.scope()?))
    }

    fn new_variable(&self, description: &Description<'ir>, ty: debug::Type<'ir>) -> Option<LocalVariable<'ir>> {
        let (_, scope) = self.place_for_variables()?;
        // SAFETY: the scope is a local one.
        Some(unsafe { ink_new_local_variable(&Naming { ty: Some(ty), ..description.naming(*scope) }, 0) })
    }

    /// Adds a variable, in the scope of the builder's location, that has `value` from here on.
    ///
    /// `None` if the function's debug information has no variables.
    pub fn describe_value(
        &mut self,
        value: impl Into<Value<'ir>>,
        description: &Description<'ir>,
    ) -> Result<Option<LocalVariable<'ir>>> {
        let value = value.into();
        self.require_describable(value)?;
        let variable = self.new_variable(description, type_for(self.module(), description, Some(value.ty()))?);
        self.record_value(variable, value)?;
        Ok(variable)
    }

    /// Adds a variable, in the scope of the builder's location, that is at `address` all its life.
    ///
    /// The description needs a type, unless the address is an `alloca`. `None` as for
    /// [`describe_value`](Self::describe_value).
    pub fn describe_address(
        &mut self,
        address: impl Into<Value<'ir>>,
        description: &Description<'ir>,
    ) -> Result<Option<LocalVariable<'ir>>> {
        let address = address.into();
        self.require_describable(address)?;
        let slot = address.as_instruction().filter(|it| it.opcode() == Opcode::Alloca);
        let ty = type_for(self.module(), description, slot.and_then(Instruction::element_type))?;
        let variable = self.new_variable(description, ty);
        self.record_address(variable, address)?;
        Ok(variable)
    }

    /// Marks this place with a label. `None` as for [`describe_value`](Self::describe_value).
    pub fn describe_label(&mut self, description: &Description<'ir>) -> Result<Option<debug::Label<'ir>>> {
        self.editor.require_live(self.before)?;
        // LLVM cannot read back the text of a label that has no name, no file or no line.
        if description.name.is_empty() {
            return refuse("describe a label", "it has no name");
        }
        let Some((location, scope)) = self.place_for_variables() else { return Ok(None) };
        let line = [description.line, location.line(), scope.line()].into_iter().find(|&line| line != 0).unwrap_or(1);
        let naming = Naming { line, ..description.naming(*scope) };
        if naming.file.is_none() {
            return Ok(None);
        }
        self.editor.record(Changes::INSTRUCTIONS | Changes::METADATA);
        // SAFETY: the anchor is live and no phi, and the location has a local scope.
        Ok(Some(unsafe { ink_add_label_record(self.before, self.ahead_of_records, &naming, location) }))
    }

    /// Says that `variable` has `value` from here on: a `#dbg_value`. With `None` it does nothing.
    pub fn record_value(&mut self, variable: Option<LocalVariable<'ir>>, value: impl Into<Value<'ir>>) -> Result<()> {
        self.record_expression(variable, &[value.into()], Expression::new(self.module(), &[])?)
    }

    /// Says that `variable` is what `expression` makes of `values` from here on. With `None` it does nothing.
    pub fn record_expression(
        &mut self,
        variable: Option<LocalVariable<'ir>>,
        values: &[Value<'ir>],
        expression: Expression<'ir>,
    ) -> Result<()> {
        self.add_record(false, variable, values, expression)
    }

    /// Says that `variable` is at `address` all its life: a `#dbg_declare`. With `None` it does nothing.
    pub fn record_address(
        &mut self,
        variable: Option<LocalVariable<'ir>>,
        address: impl Into<Value<'ir>>,
    ) -> Result<()> {
        let address = address.into();
        address.ty().require(address.ty().address_space().is_some(), "a pointer type")?;
        self.add_record(true, variable, &[address], Expression::new(self.module(), &[])?)
    }

    fn add_record(
        &mut self,
        is_declare: bool,
        variable: Option<LocalVariable<'ir>>,
        values: &[Value<'ir>],
        expression: Expression<'ir>,
    ) -> Result<()> {
        self.editor.require_live(self.before)?;
        for &value in values {
            self.require_describable(value)?;
        }
        let Some(variable) = variable else { return Ok(()) };
        let action = || format!("record `{}`", variable.name());
        let mut as_list = false;
        let arity = ink_expression_arity(expression, &mut as_list);
        if arity != values.len() as u64 {
            return refuse(action(), format!("it is given {} values, and the expression takes {arity}", values.len()));
        }
        if let Some(bits) = expression.fragment() {
            let whole = variable.ty().and_then(debug::Type::bits);
            if bits.is_empty() || whole.is_some_and(|whole| bits.end > whole || bits == (0..whole)) {
                return refuse(action(), format!("the bits {bits:?} are no proper part of it"));
            }
        }
        let Some(at) = self.location_for(variable) else {
            return refuse(action(), "it is a variable of another function than the builder's location is in");
        };
        self.editor.record(Changes::INSTRUCTIONS | Changes::METADATA);
        let (ahead, list, count) = (self.ahead_of_records, values.as_ptr(), values.len());
        // SAFETY: the anchor is live and no phi, and the values are those that the expression takes.
        unsafe {
            ink_add_variable_record(self.before, ahead, is_declare, variable, list, count, as_list, expression, at)
        };
        Ok(())
    }

    /// A record's location tells apart the copies that inlining made of its variable.
    fn location_for(&self, variable: LocalVariable<'ir>) -> Option<Location<'ir>> {
        let scope = variable.scope()?;
        let (home, declared) = (scope.subprogram()?, scope.location(variable.line(), 0));
        let mut frames = self.debug_location().into_iter().flat_map(Location::linked_frames);
        match frames.find(|frame| frame.subprogram() == Some(home)) {
            Some(frame) => Some(declared.with_inlined_at(frame.inlined_at())),
            None => (self.before.function().debug_subprogram() == Some(home)).then_some(declared),
        }
    }
}

impl<'ir> Editor<'ir> {
    /// Lets a debugger show a parameter, after those that it shows already.
    ///
    /// `None` if the function's debug information has no variables.
    pub fn describe_parameter(
        &mut self,
        parameter: Value<'ir>,
        description: &Description<'ir>,
    ) -> Result<Option<LocalVariable<'ir>>> {
        let action = || format!("describe `{parameter:?}`");
        self.require_editable(parameter)?;
        let Some(function) = parameter.parameter_of().filter(|function| !function.is_declaration()) else {
            return refuse(action(), "it is no parameter of a function that is defined here");
        };
        let ty = type_for(self.module, description, Some(parameter.ty()))?;
        let Some(subprogram) = takes_variables(self.module, function) else { return Ok(None) };
        let recorded = function.debug_records().filter_map(|(record, _)| record.variable());
        let own = recorded.chain(subprogram.retained_variables()).filter(|it| it.scope() == Some(*subprogram));
        let number = own.filter_map(LocalVariable::parameter_number).max().unwrap_or(0) + 1;
        if number > u16::MAX.into() {
            return refuse(action(), "LLVM counts no more than 65535 parameters");
        }
        let naming = Naming { ty: Some(ty), ..description.naming(subprogram.into()) };
        // SAFETY: the scope is a local one, and the number fits.
        let variable = unsafe { ink_new_local_variable(&naming, number) };
        self.at_entry(function)?.record_value(Some(variable), parameter)?;
        Ok(Some(variable))
    }

    /// Erases those of the debug records just before `instruction` that `is_unwanted` picks. Returns how many.
    pub fn erase_debug_records(
        &mut self,
        instruction: impl Into<Instruction<'ir>>,
        mut is_unwanted: impl FnMut(&Record<'ir>) -> bool,
    ) -> Result<usize> {
        let instruction = instruction.into();
        self.require_editable(instruction)?;
        let unwanted = Vec::from_iter(instruction.linked_records().filter(|(_, record)| is_unwanted(record)));
        if !unwanted.is_empty() {
            self.record(Changes::INSTRUCTIONS);
        }
        for (raw, _) in &unwanted {
            // SAFETY: the record is one of the instruction's, and no handle points to a record.
            unsafe { ink_erase_record(*raw) };
        }
        Ok(unwanted.len())
    }
}
