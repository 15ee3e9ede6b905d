// Three spheres on a chequered floor, by night, at sunset and at noon, side by side.
// Needs: PANEL, the size of one view. Provides: `cover`, and `scene`, which gives linear radiance, with its
// luminance as the alpha.

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

struct Light {
    toward: vec3<f32>,
    direct: vec3<f32>,
    zenith: vec3<f32>,
    horizon: vec3<f32>,
}

const LIGHTS = array(
    Light(vec3(-0.41, 0.27, 0.87), vec3(0.02, 0.025, 0.035), vec3(0.001, 0.002, 0.006), vec3(0.006, 0.008, 0.016)),
    Light(vec3(0.44, 0.13, 0.889), vec3(3.0, 1.3, 0.4), vec3(0.08, 0.1, 0.25), vec3(0.9, 0.42, 0.22)),
    Light(vec3(0.5, 0.768, -0.4), vec3(30.0, 28.0, 24.0), vec3(1.5, 4.0, 12.0), vec3(9.0, 12.0, 16.0)),
);
// Centre and radius.
const SPHERES = array(vec4(-1.5, 0.6, 4.6, 0.6), vec4(0.0, 0.9, 5.2, 0.9), vec4(1.3, 0.45, 3.9, 0.45));
const PAINTS = array(vec3(0.8, 0.12, 0.08), vec3(0.85), vec3(0.1, 0.35, 0.8));
const FAR = 1e4;

struct Hit {
    distance: f32,
    normal: vec3<f32>,
    paint: vec3<f32>,
}

fn trace(origin: vec3<f32>, ray: vec3<f32>) -> Hit {
    var hit = Hit(FAR, vec3(0.0, 1.0, 0.0), vec3(0.0));
    if ray.y < -1e-4 {
        hit.distance = min(-origin.y / ray.y, FAR);
        let square = vec2<i32>(floor(origin.xz + hit.distance * ray.xz));
        hit.paint = vec3(0.2 + 0.3 * f32((square.x + square.y) & 1));
    }
    for (var i = 0; i < 3; i++) {
        let offset = origin - SPHERES[i].xyz;
        let middle = -dot(offset, ray);
        let spread = middle * middle - dot(offset, offset) + SPHERES[i].w * SPHERES[i].w;
        let distance = middle - sqrt(max(spread, 0.0));
        if spread > 0.0 && distance > 1e-3 && distance < hit.distance {
            hit = Hit(distance, normalize(offset + distance * ray), PAINTS[i]);
        }
    }
    return hit;
}

fn radiance(ray: vec3<f32>, light: Light) -> vec3<f32> {
    let eye = vec3(0.0, 1.1, 0.0);
    let hit = trace(eye, ray);
    if hit.distance >= FAR {
        let nearness = max(dot(ray, normalize(light.toward)), 1e-3);
        let disc = 20.0 * step(0.9992, nearness) + 0.3 * pow(nearness, 100.0);
        return mix(light.horizon, light.zenith, sqrt(saturate(ray.y * 2.0))) + light.direct * disc;
    }
    let is_lit = trace(eye + hit.distance * ray + 1e-3 * hit.normal, normalize(light.toward)).distance >= FAR;
    let direct = light.direct * saturate(dot(hit.normal, light.toward)) * f32(is_lit);
    let ambient = (light.zenith + light.horizon) * (0.3 + 0.15 * hit.normal.y);
    return mix(light.horizon, hit.paint * (direct + ambient), exp(-max(hit.distance - 6.0, 0.0) / 25.0));
}

@fragment
fn scene(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {
    let size = vec2<f32>(PANEL);
    var sum = vec3(0.0);
    for (var sample = 0u; sample < 4u; sample++) {
        let jitter = vec2(f32(sample & 1u), f32(sample >> 1u)) * 0.5 - 0.25;
        let screen = (at.xy % size + jitter - size / 2.0) / size.y;
        sum += radiance(normalize(vec3(screen.x, -screen.y, 1.05)), LIGHTS[u32(at.x) / PANEL.x]);
    }
    return vec4(sum, dot(sum, vec3(0.2126, 0.7152, 0.0722))) / 4.0;
}
