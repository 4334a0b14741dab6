/* host fields|packets|commands: reports on standard input. Builds as C and as C++. */
#include <stdio.h>
#include <string.h>

#include "report.h"

static void emit(char letter) { putchar(letter); }

int main(int argc, char **argv) {
    static pupilwire_parser parser;
    if (argc != 2) return 2;
    if (strcmp(argv[1], "commands") == 0) {
        report_commands();
        return 0;
    }
    bool packets = strcmp(argv[1], "packets") == 0;
    for (int byte; (byte = getchar()) != EOF;) {
        uint8_t type = pupilwire_feed(&parser, (uint8_t)byte);
        if (packets && parser.length) {
            emit_hex(parser.packet, parser.length);
            emit('\n');
        } else if (type) {
            report_message(&parser, type);
        }
    }
    return 0;
}
