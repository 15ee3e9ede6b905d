// The interface of the code that zeroes all of a shader's workgroup memory. The linker writes it, since only it knows
// which variables a shader has.

// Each invocation takes its share. It needs uniform control flow, and ends with a barrier.
fn clear(rank: u32);
