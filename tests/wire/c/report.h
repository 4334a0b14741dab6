/* Prints what the client makes of a stream, through emit(), the same on every target. */
#include "pupilwire.h"

static void emit(char letter);

static void emit_text(const char *text) {
    while (*text) emit(*text++);
}

static void emit_hex(const uint8_t *bytes, uint8_t length) {
    for (uint8_t i = 0; i < length; i++) {
        emit("0123456789abcdef"[bytes[i] >> 4]);
        emit("0123456789abcdef"[bytes[i] & 15]);
    }
}

static void emit_digits(uint32_t value) {
    if (value >= 10) emit_digits(value / 10);
    emit((char)('0' + value % 10));
}

static void emit_number(int64_t value) {
    emit_text(value < 0 ? " -" : " ");
    emit_digits((uint32_t)(value < 0 ? -value : value));
}

#define EMIT(...)                                                                       \
    do {                                                                                \
        const int64_t values[] = {__VA_ARGS__};                                         \
        for (unsigned i = 0; i < sizeof values / sizeof *values; i++) emit_number(values[i]); \
    } while (0)

/* One line: the type, then the fields in wire order. */
static inline void report_message(const pupilwire_parser *parser, uint8_t type) {
    pupilwire_sample s;
    pupilwire_status h;
    pupilwire_refusal r;
    pupilwire_info n;
    pupilwire_config c;
    pupilwire_time t;
    pupilwire_preview_chunk p;
    pupilwire_calibration g;
    pupilwire_target_error e;
    if (pupilwire_read_sample(parser, &s)) {
        EMIT(type, s.sequence, s.capture_time_us, s.age_us, s.state + 4 * s.method + 16 * s.eye,
             s.valid, s.events, s.boot_epoch + 16 * s.calibration_epoch, s.confidence, s.x, s.y,
             s.radius, s.semi_major, s.semi_minor, s.angle, s.yaw, s.pitch, s.diameter, s.openness);
    } else if (pupilwire_read_status(parser, &h)) {
        EMIT(type, h.boot_id, h.uptime_s, h.width, h.height, h.frame_rate_dhz, h.sample_rate_dhz,
             h.camera_drops, h.link_drops, h.rejected_messages, h.faults, h.streaming, h.led_state,
             h.led_level, h.calibration_state, h.temperature_dc);
    } else if (pupilwire_read_refusal(parser, &r)) {
        EMIT(type, r.id, r.command, r.reason);
    } else if (pupilwire_read_info(parser, &n)) {
        EMIT(type, n.id, n.protocol_version, n.firmware_major, n.firmware_minor, n.firmware_patch,
             n.boot_id, n.eyes, n.width, n.height, n.frame_rate_dhz);
    } else if (pupilwire_read_config(parser, &c)) {
        EMIT(type, c.id, c.streaming, c.rate_hz, c.roi_x, c.roi_y, c.roi_width, c.roi_height,
             c.exposure_us, c.gain, c.led_level, c.led_cap, c.auto_exposure, c.eye);
    } else if (pupilwire_read_time(parser, &t)) {
        EMIT(type, t.id, t.sent_us, t.held_us);
    } else if (pupilwire_read_preview_chunk(parser, &p)) {
        EMIT(type, p.id, p.snapshot, p.width, p.height, p.step, p.offset);
        for (uint8_t pixel = 0; pixel < p.length; pixel++) emit_number(p.pixels[pixel]);
    } else if (pupilwire_read_calibration(parser, &g)) {
        EMIT(type, g.id, g.state, g.command_id, g.busy, g.failure, g.calibrated_eyes, g.glint_eyes,
             g.unsaved, g.targets, g.validations, g.error, g.validation_error);
        emit(' ');
        emit_text(g.profile);
    } else if (pupilwire_read_target_error(parser, &e)) {
        EMIT(type, e.id, e.count, e.yaw, e.pitch, e.error, e.role);
    } else {
        return;
    }
    emit('\n');
}

#define EMIT_COMMAND(call) (emit_hex(out, call), emit('\n'))

/* The commands of vectors.txt, in its order. */
static inline void report_commands(void) {
    uint8_t out[PUPILWIRE_COMMAND_BYTES];
    EMIT_COMMAND(pupilwire_get_info(out, 1));
    EMIT_COMMAND(pupilwire_get_config(out, 2, 1));
    EMIT_COMMAND(pupilwire_start_stream(out, 3));
    EMIT_COMMAND(pupilwire_stop_stream(out, 4));
    EMIT_COMMAND(pupilwire_set_rate(out, 5, 60));
    EMIT_COMMAND(pupilwire_set_roi(out, 6, 40, 20, 260, 200, 1));
    EMIT_COMMAND(pupilwire_clear_roi(out, 7, 1));
    EMIT_COMMAND(pupilwire_set_exposure(out, 8, 70000, 250, 1));
    EMIT_COMMAND(pupilwire_set_led(out, 9, 1250));
    EMIT_COMMAND(pupilwire_save_settings(out, 10));
    EMIT_COMMAND(pupilwire_sync_time(out, 0xABCD));
    EMIT_COMMAND(pupilwire_get_preview(out, 12, 513, 80, 4000, 86, 1));
    EMIT_COMMAND(pupilwire_get_calibration(out, 20));
    EMIT_COMMAND(pupilwire_get_target_error(out, 21, 7, 1));
    EMIT_COMMAND(pupilwire_begin_calibration(out, 22, 2));
    EMIT_COMMAND(pupilwire_add_target(out, 23, -2000, 1250));
    EMIT_COMMAND(pupilwire_fit_calibration(out, 24));
    EMIT_COMMAND(pupilwire_validate_target(out, 25, 800, -1));
    EMIT_COMMAND(pupilwire_save_calibration(out, 26, "sixteen-letters_"));
    EMIT_COMMAND(pupilwire_cancel_calibration(out, 27));
    EMIT_COMMAND(pupilwire_recentre(out, 28, 150, -300, 2));
    EMIT_COMMAND(pupilwire_load_profile(out, 29, "desk"));
}
