// Needs: `element`. Provides: `chunk` and `reach` for a source with no vector view, whose chunk is one element.

fn chunk(start: u32) -> array<Element, 1> {
    return array(element(start));
}

fn reach(start: u32) -> u32 {
    return 0u;
}
