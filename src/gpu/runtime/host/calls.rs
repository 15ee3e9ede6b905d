//! Declares each host call and each stream once, and derives its blocking twin.

/// Adds methods to `Gpu`, to `dynamic::Gpu` or to a stream, and to its blocking twin. Either all are `async`, or all open
/// a stream. Generics stand in square brackets, since a macro cannot match angle brackets. A dynamic call's
/// documentation points to its typed namesake.
macro_rules! host_calls {
    (Gpu; $($calls:tt)*) => {
        host_calls!(@both [] Gpu, super::runtime::blocking::Gpu, any(); $($calls)*);
    };
    (dynamic::Gpu; $($calls:tt)*) => {
        #[cfg(feature = "dynamic")]
        host_calls!(@both [] dynamic::Gpu, dynamic::blocking::Gpu, all(); $($calls)*);
    };
    (impl $generics:tt $stream:ident<$a:ty, $b:ty>; $($calls:tt)*) => {
        host_calls!(@both $generics $stream<$a, $b>, blocking::$stream<$a, $b>, any(); $($calls)*);
    };
    (@both [$($outer:tt)*] $owner:ty, $twin:ty, $is_dynamic:meta; $(
        $(#[$doc:meta])* pub async fn $name:ident[$($generics:tt)*]($($arguments:tt)*) -> $result:ty $body:block
    )*) => {
        impl<$($outer)*> $owner {$(
            #[cfg_attr($is_dynamic, doc = concat!("As [`Gpu::", stringify!($name), "`]."))]
            $(#[$doc])*
            pub async fn $name<$($generics)*>($($arguments)*) -> $result $body
        )*}

        #[cfg(not(target_family = "wasm"))]
        impl<$($outer)*> $twin {$(
            #[doc = concat!("Waits for [`", stringify!($owner), "::", stringify!($name), "`].")]
            pub fn $name<$($generics)*>($($arguments)*) -> $result {
                pollster::block_on(host_calls!(@forward $name $($arguments)*))
            }
        )*}
    };
    (@both [] $owner:ty, $twin:ty, $is_dynamic:meta; $(
        $(#[$doc:meta])*
        pub fn $name:ident[$($generics:tt)*]($($arguments:tt)*) -> Result<$stream:ident<$a:ty, $b:ty>> $body:block
    )*) => {
        impl $owner {$(
            #[cfg_attr($is_dynamic, doc = concat!("As [`Gpu::", stringify!($name), "`]."))]
            $(#[$doc])*
            pub fn $name<$($generics)*>($($arguments)*) -> Result<$stream<$a, $b>> $body
        )*}

        #[cfg(not(target_family = "wasm"))]
        impl $twin {$(
            #[doc = concat!("As [`", stringify!($owner), "::", stringify!($name), "`].")]
            pub fn $name<$($generics)*>($($arguments)*) -> Result<blocking::$stream<$a, $b>> {
                host_calls!(@forward $name $($arguments)*).map(blocking::$stream)
            }
        )*}
    };
    (@forward $name:ident $(&)? mut $($rest:tt)*) => {
        host_calls!(@forward $name $($rest)*)
    };
    (@forward $name:ident $(&)? $this:ident $(, $argument:ident: $ty:ty)* $(,)?) => {
        $this.0.$name($($argument),*)
    };
}

/// Declares a stream as a typed face on `$raw`, and its twin in a module `blocking`.
macro_rules! stream {
    ($(#[$doc:meta])* $name:ident<$input:ident, $output:ident>: $raw:ty) => {
        $(#[$doc])*
        pub struct $name<$input, $output> {
            raw: $raw,
            types: std::marker::PhantomData<fn($input) -> $output>,
        }

        impl<$input, $output> std::fmt::Debug for $name<$input, $output> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }

        #[cfg(not(target_family = "wasm"))]
        pub(crate) mod blocking {
            #[doc = concat!("The blocking twin of [`", stringify!($name), "`](super::", stringify!($name), ").")]
            #[derive(Debug)]
            pub struct $name<$input, $output>(pub(super) super::$name<$input, $output>);
        }
    };
}

pub(crate) use {host_calls, stream};
