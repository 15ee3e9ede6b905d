// Multiplies 2 × 2 matrices modulo 2^32, with the aliases, arrays and structs that users write and that backends
// have stumbled over.

alias Word = u32;
alias Row = array<Word, 2>;
alias Pair = vec2<Word>;
alias Product = Matrix;

struct Matrix {
    rows: array<Row, 2>,
    // The sum of the elements, in the second word.
    sums: Pair,
}

fn identity() -> Product {
    var unit = Product();
    unit.rows[0] = Row(1u, Word());
    unit.rows[1] = array<u32, 2>(u32(), 1u);
    return unit;
}

fn lift(x: Word) -> Matrix {
    // Its determinant is odd, so no product forgets a factor.
    return Product(array(Row(x, 1u), Row(1u, 0u)), Pair() + vec2<u32>() + Pair(0u, x));
}

fn combine(left: Product, right: Matrix) -> Product {
    // FXC could not store to `product.rows[i]`.
    var rows = Matrix().rows;
    for (var i = 0; i < 2; i++) {
        var row = Row();
        for (var k = 0; k < 2; k++) {
            row[k] = left.rows[i][0] * right.rows[0][k] + left.rows[i][1] * right.rows[1][k];
        }
        rows[i] = row;
    }
    return Matrix(rows, left.sums + right.sums);
}

fn finish(acc: Product) -> array<Word, 3> {
    let Pair = acc.sums;
    return array(acc.rows[0][0], acc.rows[0][1], Pair.y);
}
