"""The figures in docs/clients.md: `make bench-wire`."""

import logging
import socket
import threading
import time
from itertools import islice
from statistics import median

import pupilwire
from tests.wire.examples import SAMPLE
from tests.wire.synced_host import worst_sync_error_us

COUNT = 200_000
BATCH = 1000
"""Well within the client's queue, so that it never overflows."""
STREAM = pupilwire.encode(SAMPLE) * BATCH


def decoder_rate():
    decoder = pupilwire.Decoder()
    started = time.process_time()
    for _ in range(COUNT // BATCH):
        decoder.feed(STREAM)
    return COUNT / (time.process_time() - started)


def client_rate():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with pupilwire.connect(url) as device, server.accept()[0] as peer:
            started = time.process_time()
            for _ in range(COUNT // BATCH):
                threading.Thread(target=peer.sendall, args=[STREAM]).start()
                list(islice(device.samples(), BATCH))
            return COUNT / (time.process_time() - started)


def main():
    logging.disable()
    print(f"Decoder.feed:     {median(decoder_rate() for _ in range(3)):,.0f} samples/s of CPU")
    print(f"Device.samples(): {median(client_rate() for _ in range(3)):,.0f} samples/s of CPU")
    for jitter_us in (0, 2000, 4000):
        worst = [
            worst_sync_error_us(100 * (-1) ** seed, jitter_us, seed, seconds=70)
            for seed in range(10)
        ]
        print(
            f"clock sync, {jitter_us} us of jitter: worst error of a run is "
            f"{median(worst):.0f} us at the median, {max(worst):.0f} us at most"
        )


if __name__ == "__main__":
    main()
