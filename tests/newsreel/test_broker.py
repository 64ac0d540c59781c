from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty

from kombu import Connection

from newsreel.broker import Transport

MESSAGES = 300


def channel_in(folder):
    options = dict.fromkeys(("data_folder_in", "data_folder_out"), str(folder))
    return Connection(transport=Transport, transport_options=options).channel()


def test_readers_that_race_a_writer_get_each_message_whole_and_once(tmp_path):
    def write():
        channel = channel_in(tmp_path)
        for number in range(MESSAGES):
            channel._put("work", {"number": number, "filling": ["x"] * 5000})

    def read():
        channel, got = channel_in(tmp_path), []
        while not writing.done() or channel._size("work"):
            with suppress(Empty):
                got.append(channel._get("work")["number"])
        return got

    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(write)
        readers = [pool.submit(read) for _ in range(2)]
    assert sorted(number for reader in readers for number in reader.result()) == list(range(MESSAGES))


def test_a_message_that_a_crash_left_empty_is_dropped(tmp_path):
    (tmp_path / "1_old.work.msg").touch()
    channel = channel_in(tmp_path)
    assert channel.basic_get("work") is None and not channel._size("work")
