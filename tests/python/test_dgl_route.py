"""DGL's message passing and layers on softmma's operators, against the same on its own."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from graphs import import_dgl, make_edges

import softmma
from softmma.torch import emulate
from softmma.torch.graph import route_dgl

dgl = import_dgl()
pytest_plugins = ["pytester"]

fn, nn = dgl.function, dgl.nn
NODES, EDGES, WIDTH = 40, 150, 12


@pytest.fixture(autouse=True)
def in_float64():
    torch.manual_seed(1)
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.fixture(params=[torch.int32, torch.int64])
def graph(request, rng):
    """With parallel edges, and a last node that receives none."""
    edges = make_edges(rng, "power-law", NODES, NODES, EDGES)
    return dgl.graph(edges, num_nodes=NODES, idtype=request.param)


@pytest.fixture
def typed_graph(rng):
    counts = {"author": 7, "paper": 9, "venue": 4}
    types = [("author", "writes", "paper"), ("paper", "cites", "paper"), ("paper", "in", "venue")]
    edges = {t: make_edges(rng, "random", counts[t[0]], counts[t[2]], 20) for t in types}
    return dgl.heterograph(edges, counts)


def assert_routed(compute, operators):
    theirs = compute()
    with route_dgl() as route:
        ours = compute()
    assert set(route.calls) == operators
    torch.testing.assert_close(ours, theirs, rtol=1e-9, atol=1e-10)


def with_gradients(outputs, inputs):
    loss = sum(each.sin().sum() for each in outputs)
    return outputs, torch.autograd.grad(loss, inputs, materialize_grads=True)


def of_types(count):
    return torch.arange(count) % 3


ATTENTION = {"gsddmm", "edge_softmax", "gspmm"}
LONELY = {"allow_zero_in_degree": True}

# A layer, what it takes after the graph and the features, and the operators that it uses.
LAYERS = {
    "GraphConv": (lambda: nn.GraphConv(WIDTH, 5, **LONELY), (), {"gspmm"}),
    "SAGEConv mean": (lambda: nn.SAGEConv(WIDTH, 5, "mean"), (), {"gspmm"}),
    "SAGEConv pool": (lambda: nn.SAGEConv(WIDTH, 5, "pool"), (), {"gspmm"}),
    "GATConv": (lambda: nn.GATConv(WIDTH, 5, 3, **LONELY), (), ATTENTION),
    "DotGatConv": (lambda: nn.DotGatConv(WIDTH, 5, 3, **LONELY), (), ATTENTION),
    "EdgeConv": (lambda: nn.EdgeConv(WIDTH, 5, **LONELY), (), {"gsddmm", "gspmm"}),
    "RelGraphConv": (
        lambda: nn.RelGraphConv(WIDTH, 5, 3),
        [of_types(EDGES)],
        {"segment_mm", "gspmm"},
    ),
    "HGTConv": (
        lambda: nn.HGTConv(WIDTH, 4, 3, 3, 3, dropout=0),
        [of_types(NODES), of_types(EDGES)],
        {"segment_mm", "gather_mm", "edge_softmax", "gspmm"},
    ),
    "GlobalAttentionPooling": (
        lambda: nn.GlobalAttentionPooling(torch.nn.Linear(WIDTH, 1)),
        (),
        {"segment_reduce"},
    ),
}


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_trains_as_on_dgl(graph, name):
    make, arguments, operators = LAYERS[name]
    untrained, x = make(), torch.randn(NODES, WIDTH)

    def train():
        layer, losses = copy.deepcopy(untrained), []
        optimizer = torch.optim.SGD(layer.parameters(), lr=0.002)
        for _ in range(5):
            optimizer.zero_grad()
            losses.append((layer(graph, x, *arguments) - 1).square().mean())
            losses[-1].backward()
            optimizer.step()
        assert losses[-1] < losses[0]
        return losses, layer.state_dict()

    assert_routed(train, operators)


@pytest.mark.parametrize("reducer", [fn.sum, fn.mean, fn.max, fn.min])
@pytest.mark.parametrize("edges", [EDGES, 0])
def test_update_all_and_apply_edges(graph, reducer, edges):
    graph = graph.edge_subgraph(torch.arange(edges).to(graph.idtype), relabel_nodes=False)
    graph.ndata["x"] = x = torch.randn(NODES, 2, 3, requires_grad=True)
    graph.edata["w"] = w = torch.randn(edges, 3, requires_grad=True)

    def compute():
        graph.apply_edges(fn.e_sub_v("w", "x", "z"))
        graph.update_all(fn.u_mul_e("x", "z", "m"), reducer("m", "y"))
        assert not graph.ndata["y"][-1].any()
        return with_gradients([graph.ndata["y"]], [x, w]) if edges else graph.ndata["y"]

    assert_routed(compute, {"gsddmm", "gspmm"})


def test_second_derivatives(graph):
    positions = torch.randn(NODES, 3, requires_grad=True)

    def compute():
        distances = dgl.ops.u_sub_v(graph, positions, positions).square().sum(1)
        energy = dgl.ops.u_mul_e_sum(graph, positions, distances).sin().sum()
        return with_gradients(torch.autograd.grad(energy, positions, create_graph=True), positions)

    assert_routed(compute, {"gsddmm", "gspmm"})


@pytest.mark.parametrize("reducer", [fn.sum, fn.max, fn.min])
def test_update_all_over_several_edge_types(typed_graph, reducer):
    graph = typed_graph
    xs = {t: torch.randn(graph.num_nodes(t), 3, requires_grad=True) for t in ("author", "paper")}
    graph.ndata["x"] = xs

    def compute():
        graph.update_all(fn.copy_u("x", "m"), reducer("m", "y"))
        return with_gradients(list(graph.ndata["y"].values()), list(xs.values()))

    assert_routed(compute, {"gspmm"})


@pytest.mark.parametrize("norm_by", ["dst", "src"])
def test_attention_over_several_edge_types(typed_graph, norm_by):
    graph = typed_graph
    graph.ndata["x"] = xs = {
        t: torch.randn(graph.num_nodes(t), 2, 3, requires_grad=True) for t in graph.ntypes
    }

    def compute():
        graph.apply_edges(fn.u_dot_v("x", "x", "score"))
        weights = dgl.ops.edge_softmax(graph, graph.edata["score"], norm_by=norm_by)
        return with_gradients(list(weights.values()), list(xs.values()))

    assert_routed(compute, {"gsddmm", "edge_softmax"})


def test_multi_update_all_with_an_edge_type_that_has_no_edges():
    graph = dgl.heterograph({("a", "some", "b"): ([0, 1], [0, 1]), ("a", "none", "b"): ([], [])})
    graph.nodes["a"].data["x"] = torch.tensor([-3.0, 4.0])
    with route_dgl():
        both = dict.fromkeys(graph.etypes, (fn.copy_u("x", "m"), fn.max("m", "y")))
        graph.multi_update_all(both, "sum")
    assert graph.nodes["b"].data["y"].tolist() == [-3, 4]


def test_a_graph_may_change_and_be_pickled_after_use():
    graph, x = dgl.graph(([0], [1])), torch.tensor([3.0, 4.0])
    with route_dgl():
        assert dgl.ops.copy_u_sum(graph, x).tolist() == [0, 3]
        graph.add_edges(1, 0)
        assert dgl.ops.copy_u_sum(graph, x).tolist() == [4, 3]
        assert dgl.ops.copy_u_sum(pickle.loads(pickle.dumps(graph)), x).tolist() == [4, 3]


def test_products_obey_autocast():
    a, b = (torch.randint(4, shape).float() for shape in [(6, 3), (3, 3, 2)])

    @torch.autocast("cpu")
    def compute():
        by_segment = dgl.ops.segment_mm(a.bfloat16(), b, torch.tensor([1, 2, 3]))
        return by_segment, dgl.ops.gather_mm(a, b, idx_b=of_types(6))

    assert_routed(compute, {"segment_mm", "gather_mm"})


def test_products_follow_a_block():
    a, b = torch.randn(50, 200).half(), torch.randn(1, 200, 30).half()
    with route_dgl(), emulate("gfx90a", strict=True) as report:
        result = dgl.ops.segment_mm(a, b, torch.tensor([50]))
    assert torch.equal(result, torch.from_numpy(softmma.matmul(a, b[0], "gfx90a")).half())
    assert report.emulated == {"segment_mm": 1}


def is_routed():
    """DGL's kernel drops a NaN from a maximum."""
    graph = dgl.graph(([0, 1], [0, 0]))
    return bool(dgl.ops.copy_u_max(graph, torch.tensor([torch.nan, 1]))[0].isnan())


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_dgl_has_its_operators_back_once_every_route_is_undone(order):
    routes = route_dgl(), route_dgl()
    first, second = (routes[i] for i in order)
    first.undo()
    first.undo()
    with ThreadPoolExecutor() as pool:
        was_routed = pool.submit(is_routed).result()
    second.undo()
    assert was_routed
    assert not is_routed()
    assert (first.calls, second.calls) == ({}, {"gspmm": 1})


def test_an_error_ends_a_route(graph):
    with pytest.raises(ValueError, match="lhs has 3 rows"), route_dgl():
        dgl.ops.copy_u_sum(graph, torch.ones(3))
    assert not is_routed()


def test_the_plugin_fails_a_test_that_reaches_a_kernel_of_dgl(pytester, monkeypatch):
    pytester.makepyfile("""
        import dgl, torch
        graph, x = dgl.graph(([0], [0])), torch.ones(1)
        def test_routed():
            assert dgl.ops.copy_u_sum(graph, x) == 1
        def test_below_the_route():
            dgl.backend.gspmm(graph._graph, "copy_lhs", "sum", x, None)
    """)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    result = pytester.runpytest_inprocess("-p", "pytest_softmma", "--softmma-dgl")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["softmma computed 1 gspmm", "FAILED *test_below_the_route*"])
    assert not is_routed()
