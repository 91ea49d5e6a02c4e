import contextlib
import io
import json
import pickle
import re
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from testing import RANDOM, GraphTest, awkward, floats, messages

from argot.graph import aggregate, csr, load, radius

k = messages()


def local(rows):
    sources = (np.arange(rows).repeat(4) + RANDOM.integers(-9, 10, 4 * rows)) % rows
    return csr(np.arange(rows + 1) * 4, sources)


class Folders(GraphTest):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def saved(self, graph, name="a graph"):
        graph.save(self.folder / name)
        return load(self.folder / name)

    def mapped(self, name, array, mode="r"):
        np.save(self.folder / name, array)
        return np.load(self.folder / f"{name}.npy", mmap_mode=mode)

    def test_pages_give_what_the_whole_does(self):
        graphs = (
            local(3000),
            awkward(3000, 200, hub=2000)[0],
            radius(floats(300, 2), 0.1).materialize(),
        )
        for number, graph in enumerate((*graphs, csr([0], []), csr([0, 0], []))):
            opened = self.saved(graph, str(number))
            np.testing.assert_array_equal(opened.edge_index(), graph.edge_index())
            # A private mapping would lose its changes if its pages were dropped.
            uj = self.mapped(f"u{number}", floats(graph.sources, 5), "c")
            uj *= 2
            arrays = {"src": {"uj": uj}, "dst": {"ui": floats(graph.destinations, 5)}}
            arrays["edge"] = {"w": self.mapped(f"w{number}", floats(graph.edges))}
            expected = aggregate(graph, k.diffuse, reduce="mean", **arrays)
            self.assertClose(aggregate(opened, k.diffuse, reduce="mean", **arrays), expected)
            for memory in (100_000, 1 << 30):
                out = self.mapped(f"y{number}", np.zeros_like(expected), "r+")
                self.assertIs(
                    aggregate(opened, k.diffuse, reduce="mean", memory=memory, out=out, **arrays),
                    out,
                )
                self.assertClose(out, expected)

    def test_pages_leave_none_of_a_mapping_resident(self):
        graph, x = self.saved(local(50_000)), self.mapped("x", floats(50_000, 64))
        out = self.mapped("y", np.zeros_like(x), "r+")
        aggregate(graph, k.copy, src={"x": np.asarray(x)}, memory=4e6, out=out)
        found = re.findall(
            r"/[xy]\.npy\n.*?Rss: *(\d+)", Path("/proc/self/smaps").read_text(), re.S
        )
        self.assertGreaterEqual(len(found), 2)
        self.assertLessEqual(sum(map(int, found)), 4096)

    def test_siblings_and_a_bar_only_on_a_terminal(self):
        graph, x = self.saved(local(2000)), floats(2000)
        for is_terminal in (False, True):
            with contextlib.redirect_stderr(io.StringIO()) as shown:
                shown.isatty = lambda answer=is_terminal: answer
                counts, _ = aggregate(graph, [k.one, k.copy], src={"x": x}, memory=200_000)
            self.assertEqual(counts.tolist(), [4] * 2000)
            self.assertEqual("2,000 of 2,000 rows" in shown.getvalue(), is_terminal)

    def test_version_1_opens(self):
        graph = load(Path(__file__).with_name("version1"))
        self.assertEqual(graph.edge_index().tolist(), [[2, 1, 0, 3], [2, 0, 2, 0]])
        self.assertEqual((graph.sources, graph.destinations), (4, 3))

    def test_damage_is_named(self):
        def use():
            return aggregate(load(self.folder / "a graph"), k.one, memory=1 << 20)

        self.saved(awkward()[0])
        for name in ("offsets.npy", "sources.npy", "order.npy", "manifest.json"):
            path = self.folder / "a graph" / name
            whole = path.read_bytes()
            flipped = whole[:-8] + bytes([whole[-8] ^ 1]) + whole[-7:]
            misspelled = whole.replace(b'"order"', b'"ordes"').replace(b",)", b",(")
            for damaged in (whole[:-4], b"", flipped, misspelled):
                path.write_bytes(damaged)
                self.refuses(
                    " is damaged" if name == "manifest.json" else f"{name} is damaged", use
                )
            path.write_bytes(whole)
        path.write_text(json.dumps(json.loads(whole) | {"version": 2}))
        self.refuses("is of the format argot-graph 2; this reads argot-graph 1", use)

    def test_saving_leaves_all_or_nothing(self):
        graph = local(100)
        with (
            mock.patch("numpy.save", side_effect=[None, OSError("full")]),
            self.assertRaises(OSError),
        ):
            graph.save(self.folder / "a graph")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.saved(graph)
        with self.assertRaisesRegex(FileExistsError, "already there"):
            local(5).save(self.folder / "a graph")
        self.assertEqual(load(self.folder / "a graph").edges, 400)

    def test_an_empty_folder_keeps_its_mode_and_its_links(self):
        (self.folder / "own").mkdir(0o700)
        (self.folder / "link").symlink_to("own")
        with contextlib.chdir(self.folder / "own"), self.assertRaisesRegex(OSError, "working"):
            local(5).save(".")
        with self.assertRaisesRegex(OSError, "no folder .*/none to save"):
            local(5).save(self.folder / "none/graph")
        copy = pickle.loads(pickle.dumps(self.saved(local(5), "link")))
        self.assertEqual(aggregate(copy, k.one, memory=1 << 20).tolist(), [4] * 5)
        self.assertEqual((self.folder / "own").stat().st_mode & 0o777, 0o700)

    def test_out_is_no_input_by_any_name(self):
        graph, x, y = self.saved(local(100)), self.mapped("x", floats(100)), floats(100)
        (self.folder / "link").symlink_to(self.folder)
        for message, arrays in (
            (k.copy, {"src": {"x": x}, "out": np.load(self.folder / "link/x.npy", "r+")}),
            (k.lookUp, {"src": {"x": np.zeros(100, "i4")}, "params": {"table": y}, "out": y}),
            ([k.copy, k.plain], {"src": {"x": x}, "out": (y, y)}),
        ):
            self.refuses("'out' is also an input", aggregate, graph, message, memory=9, **arrays)

    def test_results_may_share_a_file(self):
        (self.folder / "both").write_bytes(bytes(80))
        out = [np.memmap(self.folder / "both", "i4", "r+", start, 10) for start in (0, 40)]
        aggregate(self.saved(local(10)), [k.one, k.one], memory=1000, out=out)
        self.assertEqual(np.fromfile(self.folder / "both", "i4").tolist(), [4] * 20)

    def test_refusals(self):
        graph, x = local(100), floats(100)
        opened, options = self.saved(graph), {"src": {"x": x}, "memory": 1 << 20}
        self.refuses("'memory' needs a graph from 'load'", aggregate, graph, k.copy, **options)
        self.refuses("'out' is also an input", aggregate, opened, k.copy, out=x, **options)
        self.refuses(
            "of float32 with shape (100,)", aggregate, opened, k.copy, out=x[1:], **options
        )
        self.refuses(
            "'src.x' needs an array of 100 rows",
            aggregate,
            opened,
            k.copy,
            src={"x": x[1:]},
            memory=9,
        )


if __name__ == "__main__":
    unittest.main()
