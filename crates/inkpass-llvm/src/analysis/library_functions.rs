//! The functions of the C and C++ libraries that LLVM knows.

use super::freshness::Manager;
use super::subject::subject_analysis;
use crate::ffi::{self, Sink, Str};
use crate::ir::{Call, Function, Value};

unsafe extern "C" {
    fn ink_library_function<'ir>(
        manager: Manager<'ir>,
        function: Function<'ir>,
        callee: Function<'ir>,
        call: Option<Call<'ir>>,
    ) -> Str<'static>;
    fn ink_library_symbol<'ir>(manager: Manager<'ir>, function: Function<'ir>, name: Str<'_>, to: Sink<'_>);
    fn ink_is_allocation<'ir>(manager: Manager<'ir>, call: Call<'ir>) -> bool;
    fn ink_freed_pointer<'ir>(manager: Manager<'ir>, call: Call<'ir>) -> Option<Value<'ir>>;
}

subject_analysis! {
    /// The functions of the C and C++ libraries that a function may assume, given its target and `-fno-builtin`.
    ///
    /// Each goes by its usual symbol, such as `strlen` or `_Znwm`.
    LibraryFunctions
}

impl<'ir> LibraryFunctions<'ir> {
    fn manager(&self) -> Option<Manager<'ir>> {
        self.0.llvm.manager_for(self.0.function)
    }

    fn look_up(&self, callee: Function<'ir>, call: Option<Call<'ir>>) -> Option<&'static str> {
        if callee.is_erased() || callee.is_local() {
            return None;
        }
        // SAFETY: the manager is current, and the callee is in a module. The name is in a table of LLVM's.
        let name = unsafe { ink_library_function(self.manager()?, self.0.function, callee, call) };
        str::from_utf8(name.bytes()).ok().filter(|name| !name.is_empty())
    }

    /// Which of them `function` is, by its name and type.
    pub fn identify(&self, function: Function<'ir>) -> Option<&'static str> {
        self.look_up(function, None)
    }

    /// Which of them `call` calls, unless it is `nobuiltin`.
    pub fn called_by(&self, call: Call<'ir>) -> Option<&'static str> {
        self.look_up(call.called_value().as_function().filter(|_| self.0.holds(call.into()))?, Some(call))
    }

    /// Whether the target has the function `name`, so that a pass may add a call of it.
    pub fn has(&self, name: &str) -> bool {
        self.symbol(name).is_some()
    }

    /// The symbol to declare for the function `name`, if the target has it. A few targets rename some.
    pub fn symbol(&self, name: &str) -> Option<String> {
        let manager = self.manager()?;
        // SAFETY: the manager is current.
        let ((), symbol) =
            ffi::with_text(|to| unsafe { ink_library_symbol(manager, self.0.function, Str::new(name), to) });
        Some(symbol).filter(|symbol| !symbol.is_empty())
    }

    fn manager_at(&self, call: Call<'ir>) -> Option<Manager<'ir>> {
        self.0.manager().filter(|_| self.0.holds(call.into()))
    }

    /// Whether `call` allocates or reallocates memory, as `malloc` and `new` do. For C's functions, LLVM goes by the
    /// attributes that its pass `inferattrs` gives them.
    pub fn allocates(&self, call: Call<'ir>) -> bool {
        // SAFETY: the call is in a valid function, and the manager is current.
        self.manager_at(call).is_some_and(|manager| unsafe { ink_is_allocation(manager, call) })
    }

    /// The pointer that `call` frees, as `free` and `delete` do. See [`allocates`](Self::allocates) for C's functions.
    pub fn freed_by(&self, call: Call<'ir>) -> Option<Value<'ir>> {
        // SAFETY: as in `allocates`.
        unsafe { ink_freed_pointer(self.manager_at(call)?, call) }
    }
}
