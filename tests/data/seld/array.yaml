nodes:
  - name: array
    file: array.wav
    mics: [[0.04, 0.0, 0.0], [0.0, 0.04, 0.0], [-0.04, 0.0, 0.0]]
