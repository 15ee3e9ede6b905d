// The interface of a map, a predicate or a function of a result. The linker supplies the code, as for operator.wgsl.

import helpers::WrPosition;

// Arrays of words. A predicate returns a bool in place of `Out`.
alias In;
alias Out;

fn call(x: In, at: WrPosition) -> Out;
