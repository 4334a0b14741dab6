// Just enough Arduino to run a sketch on this computer, one loop() for each line of input.
// In: the time in ms, the bytes received, and -1. Out: a line of the bytes sent, and one of high pins.
#include <stdint.h>
#include <stdio.h>

#include <deque>

enum { OUTPUT, INPUT_PULLUP };
static uint32_t board_ms;
static bool board_pins[14];
static std::deque<int> board_received;

static uint32_t millis() { return board_ms; }
static void pinMode(uint8_t, int) {}
static void digitalWrite(uint8_t pin, bool high) { board_pins[pin] = high; }
static bool digitalRead(uint8_t) { return true; }

static struct {
    void begin(long) {}
    bool available() { return !board_received.empty(); }
    int read() {
        int byte = board_received.front();
        board_received.pop_front();
        return byte;
    }
    void write(const uint8_t *bytes, size_t count) {
        while (count--) printf("%02x", *bytes++);
    }
} Serial;

void setup();
void loop();

int main() {
    setup();
    while (scanf("%u", &board_ms) == 1) {
        for (int byte; scanf("%d", &byte) == 1 && byte >= 0;) board_received.push_back(byte);
        loop();
        puts("");
        for (int pin = 0; pin < 14; pin++) {
            if (board_pins[pin]) printf("%d ", pin);
        }
        puts("");
        fflush(stdout);
    }
}
