#!/usr/bin/env python3
"""A whole UGI engine for the coin game. It imports nothing of plyground's, so it ports to any language.

plyground tournament coin rule random "ugi:cmd=python3 examples/tiny_engine.py"
"""

import sys

settings = {"pile": 21, "take": 2}
moves = []


def say(text):
    print(text, flush=True)  # without the flush, the referee would wait for ever


for line in sys.stdin:
    coins = settings["pile"] - sum(moves)
    match line.split():
        case ["ugi"]:
            say("id name tiny")
            say("option name Game type string default coin")
            say("ugiok")
        case ["setoption", "name", "Game", "value", spec]:  # such as coin:pile=30,take=3
            for setting in filter(None, spec.partition(":")[2].split(",")):
                key, value = setting.split("=")
                settings[key] = int(value)
        case ["isready"]:
            say("readyok")
        case ["position", "startpos", *rest]:
            moves = [int(move) for move in rest[1:]]
        case ["go", *_]:
            say(f"bestmove {coins % (settings['take'] + 1) or 1}")
        case ["query", "p1turn"]:
            say(f"response {str(len(moves) % 2 == 0).lower()}")
        case ["query", "gameover"]:
            say(f"response {str(coins == 0).lower()}")
        case ["query", "result"]:
            say(f"response {'none' if coins else 'p1win' if len(moves) % 2 else 'p2win'}")
        case ["quit"]:
            break
