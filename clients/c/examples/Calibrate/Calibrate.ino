// Calibrates the tracker with no computer: nine LEDs light in turn, and the wearer looks at each.
// It starts at reset, or when the button is pressed, and saves the result on the tracker.
//
// The LEDs form a square, 15 degrees to each side of straight ahead, wired in reading order.
// The tracker's pins take 3.3 V only: pass this board's TX through a level shifter.
#include <Arduino.h>
#include <pupilwire.h>

const uint8_t FIRST_TARGET_PIN = 2, BUTTON_PIN = 11, FAILED_PIN = 12, OK_PIN = 13;
const int16_t SPACING = 1500;  // 0.01 degree
const uint32_t ASK_MS = 100;
const uint8_t ATTEMPTS = 3;

enum { BEGIN = -1, TARGETS = 9, FIT = TARGETS, SAVE, DONE, CANCEL, FAILED };

pupilwire_parser parser;
int step;  // 0 to 8 are the targets
uint16_t id;
bool accepted;
uint8_t failures;
uint32_t asked_ms;

void goTo(int next) {
  failures = next == step ? uint8_t(failures + 1) : 0;
  step = next;
  id = uint16_t(id + 2);  // The odd ones are for asking how it goes.
  accepted = false;
  for (uint8_t target = 0; target < TARGETS; target++) {
    digitalWrite(uint8_t(FIRST_TARGET_PIN + target), target == step);
  }
  digitalWrite(OK_PIN, step == DONE);
  digitalWrite(FAILED_PIN, step == FAILED);
}

uint8_t encodeStep(uint8_t *out) {
  switch (step) {
    case BEGIN: return pupilwire_begin_calibration(out, id, 0);
    case FIT: return pupilwire_fit_calibration(out, id);
    case SAVE: return pupilwire_save_calibration(out, id, "");
    case CANCEL: return pupilwire_cancel_calibration(out, id);
  }
  int16_t yaw = int16_t((step % 3 - 1) * SPACING), pitch = int16_t((1 - step / 3) * SPACING);
  return pupilwire_add_target(out, id, yaw, pitch);
}

void readReply() {
  pupilwire_refusal refusal;
  pupilwire_calibration report;
  if (pupilwire_read_refusal(&parser, &refusal) && refusal.id == id) {
    goTo(step == CANCEL ? FAILED : CANCEL);
  } else if (pupilwire_read_calibration(&parser, &report) && (report.id & 0xFFFE) == id) {
    accepted = report.command_id == id;  // If not, the tracker has restarted: ask again.
    if (!accepted || report.busy) return;
    if (!report.failure) goTo(step + 1);
    else goTo(step < TARGETS && failures + 1 < ATTEMPTS ? step : CANCEL);
  }
}

void setup() {
  Serial.begin(115200);
  for (uint8_t pin = FIRST_TARGET_PIN; pin <= OK_PIN; pin++) {
    pinMode(pin, pin == BUTTON_PIN ? INPUT_PULLUP : OUTPUT);
  }
  goTo(BEGIN);
}

void loop() {
  while (Serial.available()) {
    if (pupilwire_feed(&parser, uint8_t(Serial.read()))) readReply();
  }
  if (step == DONE || step == FAILED) {
    if (!digitalRead(BUTTON_PIN)) goTo(BEGIN);
  } else if (millis() - asked_ms >= ASK_MS) {
    asked_ms = millis();
    uint8_t out[PUPILWIRE_COMMAND_BYTES];
    Serial.write(out, accepted ? pupilwire_get_calibration(out, uint16_t(id + 1)) : encodeStep(out));
  }
}
