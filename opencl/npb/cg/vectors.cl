// CG's vector operations, for any device. Each of PARTS groups takes PART_ROWS rows, and stores its part of
// any sum for the next kernel to add up. So no sum goes to the host, and no group waits for another.
//
// The product A v arrives as SHARES vectors that must be added, and v . A v as BANDS * SHARES parts.

#define FOR_OWN_ROWS(row)                                                    \
  for (uint row = get_group_id(0) * PART_ROWS + get_local_id(0),             \
            end = min((uint)(get_group_id(0) + 1) * PART_ROWS, (uint)ORDER); \
       row < end; row += GROUP)

double add_parts(local double* scratch, global const double* parts, uint count) {
  double sum = 0;
  for (uint part = get_local_id(0); part < count; part += GROUP) {
    sum += parts[part];
  }
  return group_sum(scratch, sum);
}

double product_at(global const double* shares, uint row) {
  double sum = 0;
#pragma unroll
  for (uint share = 0; share < SHARES; ++share) {
    sum += shares[share * BANDS * BAND_ROWS + row];
  }
  return sum;
}

GROUP_KERNEL void fill_with_ones(global double* x) {
  FOR_OWN_ROWS(i) { x[i] = 1; }
}

GROUP_KERNEL void start_solve(global const double* restrict x, global double* restrict z,
                              global double* restrict r, global double* restrict p,
                              global double* restrict rho) {
  local double scratch[SCRATCH];
  double sum = 0;
  FOR_OWN_ROWS(i) {
    z[i] = 0;
    r[i] = p[i] = x[i];
    sum += x[i] * x[i];
  }
  store_part(scratch, rho, sum);
}

GROUP_KERNEL void descend(global const double* restrict q, global const double* restrict p_dot_q,
                          global const double* restrict p, global double* restrict z,
                          global double* restrict r, global const double* restrict rho,
                          global double* restrict next_rho) {
  local double scratch[SCRATCH];
  const double numerator = add_parts(scratch, rho, PARTS);
  const double alpha = numerator / add_parts(scratch, p_dot_q, BANDS * SHARES);
  double sum = 0;
  FOR_OWN_ROWS(i) {
    z[i] += alpha * p[i];
    const double residual = r[i] - alpha * product_at(q, i);
    r[i] = residual;
    sum += residual * residual;
  }
  store_part(scratch, next_rho, sum);
}

GROUP_KERNEL void turn_direction(global const double* restrict r, global double* restrict p,
                                 global const double* restrict rho, global const double* restrict next_rho) {
  local double scratch[SCRATCH];
  const double numerator = add_parts(scratch, next_rho, PARTS);
  const double beta = numerator / add_parts(scratch, rho, PARTS);
  FOR_OWN_ROWS(i) { p[i] = r[i] + beta * p[i]; }
}

// Stores the partial sums of |x - A z|^2, x . z and z . z.
GROUP_KERNEL void measure_solution(global const double* restrict a_z, global const double* restrict x,
                                   global const double* restrict z, global double* restrict measures) {
  local double scratch[SCRATCH];
  double3 sums = 0;
  FOR_OWN_ROWS(i) {
    const double residual = x[i] - product_at(a_z, i);
    sums += (double3)(residual * residual, x[i] * z[i], z[i] * z[i]);
  }
  store_part(scratch, measures, sums.x);
  store_part(scratch, measures + PARTS, sums.y);
  store_part(scratch, measures + 2 * PARTS, sums.z);
}

GROUP_KERNEL void normalise(global const double* restrict measures, global const double* restrict z,
                            global double* restrict x, global double2* restrict outcome) {
  local double scratch[SCRATCH];
  const double residual = add_parts(scratch, measures, PARTS);
  const double x_dot_z = add_parts(scratch, measures + PARTS, PARTS);
  const double scale = 1 / sqrt(add_parts(scratch, measures + 2 * PARTS, PARTS));
  FOR_OWN_ROWS(i) { x[i] = scale * z[i]; }
  if (get_global_id(0) == 0) {
    *outcome = (double2)(x_dot_z, sqrt(residual));
  }
}
