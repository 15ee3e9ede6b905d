// Keeps about a third of random words. Provides: `keep`.

fn keep(x: u32) -> bool {
    return x % 3u == 0u;
}
