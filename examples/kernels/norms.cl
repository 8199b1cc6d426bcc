// The length of each row of a matrix, and a count of the rows that are longer than `limit`.

// Launch one work-group for each row. An offset along y skips the rows before it.
kernel void norms(global const float *matrix, int columns, float limit, global float *lengths, global int *too_long) {
  size_t row = get_global_id(1);
  float squares = 0;
  for (int column = get_local_id(0); column < columns; column += get_local_size(0))
    squares += pown(matrix[row * columns + column], 2);
  float length = sqrt(work_group_reduce_add(squares));
  if (get_local_id(0) == 0) {
    lengths[row] = length;
    if (length > limit)
      atomic_inc(too_long);
  }
}
