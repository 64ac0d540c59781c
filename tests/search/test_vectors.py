import numpy as np

from search.index.vectors import VectorTable


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def test_the_shortlist_keeps_what_a_full_scan_finds(tmp_path):
    chance = np.random.default_rng(0)
    topics = chance.normal(size=(200, 384))
    vectors = unit(topics[np.arange(40_000) % 200] + chance.standard_normal((40_000, 384), np.float32))
    VectorTable(tmp_path / "rows", 384).append(range(40_000), vectors)
    found = VectorTable(tmp_path / "rows", 384).nearest(query := unit(topics[7]), 100)
    assert len({row for _, row, _ in found} & set(np.argsort(-vectors @ query)[:100].tolist())) >= 95


def test_a_half_written_row_is_ignored_and_written_over(tmp_path):
    vectors = unit(np.random.default_rng(0).normal(size=(3, 384)))
    VectorTable(tmp_path / "rows", 384).append([10, 11], vectors[:2])
    with (tmp_path / "rows.values").open("ab") as file:
        file.write(b"\1" * 500)
    VectorTable(tmp_path / "rows", 384).append([12], vectors[2:])
    table = VectorTable(tmp_path / "rows", 384)
    table.retire([0])
    assert [key for key, _, _ in table.nearest(unit(vectors[2] + 2 * vectors[0]), 5)] == [12, 11]


def test_a_vector_is_remembered_by_its_digest_unless_it_is_damaged(tmp_path):
    VectorTable(tmp_path / "rows", 384).append([1, 2], unit(np.ones((2, 384))), [2**55, 8])
    with (tmp_path / "rows.values").open("r+b") as file:
        file.seek(384)
        file.write(bytes(100))
    assert list(VectorTable(tmp_path / "rows", 384).made_from([2**55, 8, 9])) == [2**55]
