import { z95 } from './wilson';

/** Of powers of 1 / degrees. The first five are Fisher's expansion, and the last three are fitted to SciPy's values. */
const coefficients = [
  z95,
  2.37227123,
  2.82249862,
  2.55584968,
  1.58953405,
  0.84551595,
  0.18057362,
  0.37971777,
];

/** What Student's t distribution has in place of 1.96, for one degree of freedom or more. It is right to within 0.0003. */
export function t95(degreesOfFreedom: number): number {
  return coefficients.reduceRight((total, coefficient) => total / degreesOfFreedom + coefficient);
}
