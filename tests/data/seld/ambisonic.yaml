nodes:
  - name: array
    file: ambisonic.wav
    array: foa
