// Eigen's FFT module names FFTW's long double functions, whether or not a program uses them.
#define EIGEN_FFTW_DEFAULT
#include <unsupported/Eigen/FFT>

Eigen::VectorXcd spectrum(const Eigen::VectorXd &signal) {
  Eigen::VectorXcd result;
  Eigen::FFT<double>().fwd(result, signal);
  return result;
}
