/* Reports on the UART's input, on an ATmega328P. */
#include <avr/io.h>

#include "report.h"

static void emit(char letter) { GPIOR0 = (uint8_t)letter; }

int main(void) {
    static pupilwire_parser parser;
    UBRR0 = 0;
    UCSR0B = _BV(RXEN0);
    report_commands();
    for (;;) {
        loop_until_bit_is_set(UCSR0A, RXC0);
        uint8_t type = pupilwire_feed(&parser, UDR0);
        if (type) report_message(&parser, type);
    }
}
