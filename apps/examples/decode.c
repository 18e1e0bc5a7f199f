#include <mjpegcl/reader.h>

#include <stdio.h>

int main(int argc, char** argv) {
  const char* statuses[] = {"clean", "damaged", "failed"};
  mjpegcl_reader* reader = NULL;
  mjpegcl_decoder* decoder = NULL;
  const mjpegcl_frame* frame = NULL; /* The pixels are in frame->planes[0]. */
  mjpegcl_result result = mjpegcl_reader_open(argc > 1 ? argv[1] : "-", NULL, &reader);
  if (result == MJPEGCL_OK) result = mjpegcl_decoder_create(NULL, &decoder);
  while (result >= 0 && (result = mjpegcl_reader_decode(reader, decoder, &frame)) == MJPEGCL_OK) {
    printf("%dx%d %s\n", frame->width, frame->height, statuses[frame->status]);
    mjpegcl_frame_free(frame);
  }
  if (result < 0) fprintf(stderr, "%s\n", mjpegcl_last_error());
  mjpegcl_decoder_destroy(decoder);
  mjpegcl_reader_destroy(reader);
  return result < 0;
}
