// Stores a user's function of each element. It also makes the keys of a sort or a top-k by a function.

import mapped::store_mapped;
import params::params;
import sizes::{LEAF, WORKGROUP};
import source::{Item, Line, input_line, load_item, position_of};
public import entry::main;
public import params::MapParams as Params;

// Whether there is no input, and each element is its own index.
override OF_INDICES: bool = false;

fn item_at(line: Line, i: u32) -> Item {
    @if(OF_INDICES) return Item(line.index.x + i);
    @else return load_item(line, i);
}

// An invocation has LEAF loads in flight, each beside those of its neighbours.
fn map(group: u32, rank: u32, lanes: u32) {
    let line = input_line();
    let end = min(params.count, (group + 1u) * params.share);
    for (var first = group * params.share + rank; first < end; first += LEAF * WORKGROUP) {
        var items: array<Item, LEAF>;
        @unroll for (var j = 0u; j < LEAF; j++) {
            items[j] = item_at(line, min(first + j * WORKGROUP, end - 1u));
        }
        @unroll for (var j = 0u; j < LEAF; j++) {
            let i = first + j * WORKGROUP;
            if i < end {
                store_mapped(i, items[j], position_of(line, i));
            }
        }
    }
}
