// Needs: `element`. Provides: `chunk` for a source that has no vector view, where a chunk is one element.

fn chunk(start: u32) -> array<Element, 1> {
    return array(element(start));
}
