import sys

import zmq
from tracks_pb2 import Frame

socket = zmq.Context().socket(zmq.SUB)
socket.subscribe(b"")
socket.connect(sys.argv[1])
while True:
    frame = Frame.FromString(socket.recv())
    for s in frame.sources:
        print(frame.time, s.id, s.position or s.direction, s.zones, s.class_name, flush=True)
