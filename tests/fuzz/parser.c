/* libFuzzer target for the C parser. */
#include <stddef.h>
#include <stdlib.h>

#include "../wire/c/report.h"

static void emit(char letter) { (void)letter; }

static pupilwire_parser parser;

static uint8_t feed(const uint8_t *data, size_t size) {
    uint8_t type = 0;
    for (size_t i = 0; i < size; i++) {
        type = pupilwire_feed(&parser, data[i]);
        report_message(&parser, type);
    }
    return type;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t wire[PUPILWIRE_MAX_WIRE_BYTES];
    const size_t framing = 5;
    parser = (pupilwire_parser){0};
    feed(data, size);

    /* After any noise, the same bytes properly framed must come through whole. */
    if (size == 0 || size > sizeof wire - framing) return 0;
    for (size_t i = 0; i < size; i++) wire[PUPILWIRE_PACKET_START + i] = data[i];
    uint8_t length = pupilwire_finish(wire, wire + PUPILWIRE_PACKET_START + size);
    if (feed(wire, length) != data[0] || parser.length == 0) abort();
    for (size_t i = 0; i < parser.length; i++) {
        if (parser.packet[i] != data[i]) abort();
    }
    return 0;
}
