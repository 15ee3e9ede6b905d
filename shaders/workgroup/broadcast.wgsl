// Hands a value from one invocation to all. It goes through atomics, because Metal's compiler has moved a plain
// load of such a variable ahead of its barrier.
// Needs: uniform control flow. Provides: `wr_broadcast`, `wr_broadcast_acc`.

var<workgroup> wr_signal: atomic<u32>;
var<workgroup> wr_handed: array<atomic<u32>, WR_ACC_WORDS>;

// The `word` of the one invocation that `sends`. It is uniform, so barriers may depend on it.
fn wr_broadcast(word: u32, sends: bool) -> u32 {
    if sends {
        atomicStore(&wr_signal, word);
    }
    return workgroupUniformLoad(&wr_signal);
}

// The same for an accumulator, which is not uniform. Two calls need a barrier between them.
fn wr_broadcast_acc(acc: WrAcc, sends: bool) -> WrAcc {
    var words = wr_op_pack(acc);
    if sends {
        for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
            atomicStore(&wr_handed[w], words[w]);
        }
    }
    workgroupBarrier();
    for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
        words[w] = atomicLoad(&wr_handed[w]);
    }
    return wr_op_unpack(words);
}
