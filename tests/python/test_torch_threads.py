"""Work that a block hands to other threads, and threads that have nothing to do with it."""

import asyncio
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool

import pytest
import torch
from support import run_python

import softmma
from softmma.torch import NotEmulatedWarning, emulate

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

ARCH = "gfx1100"
H = torch.randn(64, 64, generator=torch.Generator().manual_seed(0)).half()
PLAIN = H @ H
EMULATED = torch.from_numpy(softmma.matmul(H, H, ARCH, output_type="f16"))


def square(_=None):
    return H @ H


def modes():
    return torch._C._len_torch_dispatch_stack() + torch._C._len_torch_function_stack()


def on_new_thread(task):
    results = []
    thread = threading.Thread(target=lambda: results.append(task()))
    thread.start()
    thread.join()
    return results[0]


@contextmanager
def new_threads():
    yield on_new_thread


@contextmanager
def grandchildren():
    yield lambda task: on_new_thread(lambda: on_new_thread(task))


@contextmanager
def executor():
    with ThreadPoolExecutor(1) as pool:
        yield lambda task: pool.submit(task).result()


@contextmanager
def pool_apply():
    with ThreadPool(1) as pool:
        yield pool.apply


@contextmanager
def pool_map():
    with ThreadPool(1) as pool:
        yield lambda task: next(pool.imap(lambda _: task(), [0]))


@contextmanager
def asyncio_thread():
    yield lambda task: asyncio.run(asyncio.to_thread(task))


@contextmanager
def worker_with_queue():
    tasks, results = queue.Queue(), queue.Queue()

    def work():
        for task in iter(tasks.get, None):
            results.put(task())

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield lambda task: tasks.put(task) or results.get(timeout=60)
    finally:
        tasks.put(None)
        thread.join()


@contextmanager
def event_loop():
    async def later(task):
        await asyncio.sleep(0)
        return task()

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield lambda task: asyncio.run_coroutine_threadsafe(later(task), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


WAYS = [new_threads, grandchildren, executor, pool_apply, pool_map, asyncio_thread]
WAYS += [worker_with_queue, event_loop]


@pytest.mark.parametrize("way", WAYS)
def test_work_belongs_to_the_block_that_handed_it_over(way):
    assert not torch.equal(PLAIN, EMULATED)
    with way() as run:
        assert torch.equal(run(square), PLAIN)
        with emulate(ARCH) as report:
            assert torch.equal(run(square), EMULATED)
            with emulate("h100") as inner:
                run(square)
            assert torch.equal(run(square), EMULATED)
        assert torch.equal(run(square), PLAIN)
        assert run(modes) == 0
    assert (report.emulated, inner.emulated) == ({"mm": 2}, {"mm": 1})


@pytest.mark.parametrize("way", [executor, pool_apply, worker_with_queue])
def test_workers_that_start_in_a_block_do_not_keep_it(way):
    made = way()
    with emulate(ARCH):
        run = made.__enter__()
        assert torch.equal(run(square), EMULATED)
    assert torch.equal(run(square), PLAIN)
    assert run(modes) == 0
    made.__exit__(None, None, None)


def test_a_pools_callbacks_and_initializer_belong_to_the_block():
    results, added = [], threading.Event()

    def keep(_=None):
        results.append(square())

    with ThreadPoolExecutor(1) as executor, ThreadPool(1) as pool, emulate(ARCH):
        executor.submit(added.wait).add_done_callback(keep)
        added.set()
        executor.submit(int).result()
        pool.apply_async(int, callback=keep).wait()
        pool.map_async(int, ["no number"], None, None, keep).wait()
        with ThreadPoolExecutor(1, initializer=keep) as other:
            other.submit(int).result()
    assert [torch.equal(each, EMULATED) for each in results] == [True] * 4


@pytest.mark.parametrize(
    ("kind", "expected"), [(queue.Queue, [PLAIN, EMULATED]), (queue.LifoQueue, [EMULATED, PLAIN])]
)
def test_one_item_may_be_put_from_outside_and_from_inside(kind, expected):
    tasks, results, filled = kind(), [], threading.Event()
    thread = threading.Thread(
        target=lambda: filled.wait() and results.extend(tasks.get()() for _ in expected)
    )
    thread.start()
    tasks.put(square)
    with emulate(ARCH):
        tasks.put(square)
        filled.set()
        thread.join()
    torch.testing.assert_close(results, expected, atol=0, rtol=0)


def test_a_queue_that_was_cleared_forgets_its_senders():
    with worker_with_queue() as run:
        tasks = queue.Queue()
        with emulate(ARCH):
            square()
            tasks.put(square)
            tasks.queue.clear()
        tasks.put(square)
        assert torch.equal(run(lambda: tasks.get()()), PLAIN)


def test_an_older_item_does_not_take_a_blocks_own_thread_out_of_it():
    items = queue.LifoQueue()
    items.put("older")
    with emulate(ARCH) as report:
        items.put("newer")
        on_new_thread(lambda: [square(items.get()) for _ in range(2)])
    assert report.emulated == {"mm": 2}


def test_a_worker_that_ends_in_a_block_leaves_no_mode_behind(monkeypatch):
    """PyTorch would free it after `join`, and abort the process if that was exiting."""
    items, left = queue.Queue(), []
    thread = threading.Thread(target=lambda: square(items.get()))
    monkeypatch.setattr(
        thread, "_delete", lambda: (type(thread)._delete(thread), left.append(modes()))
    )
    thread.start()
    with emulate(ARCH) as report:
        items.put(None)
        thread.join()
    assert (report.emulated, left) == ({"mm": 1}, [0])


def test_an_unrelated_thread_is_left_alone_even_in_a_shared_pool():
    began, results = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        thread = threading.Thread(
            target=lambda: began.wait() and results.extend([square(), pool.submit(square).result()])
        )
        thread.start()
        with emulate(ARCH) as report:
            pool.submit(square).result()
            began.set()
            thread.join()
    assert [torch.equal(each, PLAIN) for each in results] == [True, True]
    assert report.emulated == {"mm": 1}


def test_taking_a_result_does_not_draw_the_main_thread_in():
    results, done = queue.Queue(), threading.Event()

    def work():
        with emulate(ARCH):
            results.put(square())
            done.wait()

    thread = threading.Thread(target=work)
    thread.start()
    theirs, ours = results.get(), square()
    done.set()
    thread.join()
    assert torch.equal(theirs, EMULATED)
    assert torch.equal(ours, PLAIN)


def test_a_task_is_emulated_to_its_end():
    ended = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with emulate(ARCH) as report:
            future = pool.submit(lambda: ended.wait() and square())
            square()
        ended.set()
        assert torch.equal(future.result(), EMULATED)
    assert report.emulated == {"mm": 2}


def test_a_thread_that_outlives_its_block_is_not_silent():
    ended, results = threading.Event(), []
    thread = threading.Thread(target=lambda: ended.wait() and results.append(square()))
    with emulate(ARCH, strict=True) as report:
        thread.start()
        square()
    with pytest.warns(NotEmulatedWarning, match="after the block had ended"):
        ended.set()
        thread.join()
    assert torch.equal(results[0], PLAIN)
    assert report.not_emulated == {"mm": 1}


def test_many_threads_train_at_once_and_every_product_is_counted():
    def gradient(_):
        x = H.clone().requires_grad_()
        (x @ H).backward(H.T)
        return x.grad

    with emulate(ARCH) as report, ThreadPoolExecutor(4) as pool:
        results = list(pool.map(gradient, range(50)))
    expected = torch.from_numpy(softmma.matmul(H.T, H.T, ARCH, output_type="f16"))
    assert all(torch.equal(each, expected) for each in results)
    assert report.emulated == {"mm": 100}


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_torchscript_forks():
    unit = torch.jit.CompilationUnit("""
def square(x):
    return x @ x
def forked(x):
    return torch.jit._wait(torch.jit._fork(square, x))
""")
    with emulate(ARCH) as report:
        assert torch.equal(unit.forked(H), EMULATED)
    assert report.emulated == {"mm": 1}


def test_the_process_ends_cleanly_with_threads_that_follow_a_block():
    program = """
import threading, time, torch, softmma.torch
def tick():
    while True:
        time.sleep(0.001)
with softmma.torch.emulate("h100") as report:
    threading.Thread(target=tick, daemon=True).start()
    torch.ones(2) @ torch.ones(2)
print(report.emulated.total())
"""
    assert run_python("-c", program) == "1\n"
