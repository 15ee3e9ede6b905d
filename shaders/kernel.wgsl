// The interface of a kernel. The linker binds `work` to one function of a module in `kernels/` or `software/`, and
// `Params` to that module's.

alias Params;

// Runs once in each invocation. `group` is the workgroup's index, and `rank` the invocation's index in it, with its
// lane in the low bits. `lanes` is the subgroup size, or 1 if subgroups are not usable.
fn work(group: u32, rank: u32, lanes: u32);

// Only for a kernel that calls `scan_run` under RUNNING: what it knows a run by, and a function that puts all the blocks
// before that run before one leaf's prefixes. Its signature is `fn(place: RunPlace, running: Running) -> Running`.
alias RunPlace;
fn after_earlier_runs();

// Only for a kernel that calls `walk_span`: what it does with an element. Its signature is
// `fn(span: Span, item: Item, position: u32)`.
fn take();
